#include "flow/flow.hpp"

#include "execution/service.hpp"
#include "flow/local_launch.hpp"
#include "graph/access_map.hpp"

namespace weft::detail {
namespace {

/// The regions of one build, whose tokens are its launches.
class Flow : public DataOrder {
 public:
  using Token = LocalLaunch;

  explicit Flow(Lane& lane) : lane_(lane) {}

  [[nodiscard]] static std::uintptr_t key(const Token& token) noexcept {
    return reinterpret_cast<std::uintptr_t>(token.get());
  }
  static void prefetch(const Token& token) noexcept {
    // Fetching an address that is not mapped walks the page tables every time.
    if (const Node* node = node_of(token)) prefetch_for_write(node);
  }
  /// A failure is never over, so what conflicts with it is skipped however late it is launched. Observers need all.
  [[nodiscard]] bool is_over(const Token& token) const noexcept {
    const Node* node = node_of(token);
    if (node == nullptr) return true;
    if (lane_.observers != nullptr || node->phase() != Phase::done) return false;
    *token.get() = {};  // While its line is here.
    return true;
  }
  /// In the flow's own group: cancelling a group inside must not fail a join that others need.
  [[nodiscard, gnu::noinline]] Token join(std::span<const Token> tokens) {
    BorrowedLaunches launches;
    borrow(tokens, launches);
    Accelerator* gpu = common_gpu(launches.all());
    if (gpu == nullptr) return {tokens_, add_join(lane_, *group, launches.all())};
    static const std::string name = "join in a flow";
    auto nothing = [](std::size_t) {};
    return {tokens_, gpu->launch(lane_, {.closure = stored<decltype(nothing)>(nothing),
                                         .name = name,
                                         .where = group->node->where,
                                         .after = launches.all()})};
  }

  [[gnu::flatten, gnu::noinline]] void find_conflicts(const Blueprint& blueprint, BorrowedLaunches& after) override {
    if (is_broken_) throw std::bad_alloc();
    accesses_.find_conflicts({blueprint.reads, blueprint.writes}, found_);
    borrow(found_, after);
  }

  [[gnu::flatten, gnu::noinline]] void record(const Blueprint& blueprint, const Launch& launch) noexcept override {
    const Footprint footprint{blueprint.reads, blueprint.writes};
    try {
      if (is_broken_ || (footprint.reads.empty() && footprint.writes.empty())) return;
      Token token(tokens_, launch);
      if (Handles::node(launch)->kind == Kind::group) token = with_events(footprint, token);
      accesses_.record(footprint, token);
    } catch (const std::bad_alloc&) {
      is_broken_ = true;
    }
  }

  Group* group = nullptr;

 private:
  [[nodiscard]] static const Node* node_of(const Token& token) noexcept {
    return token.get() != nullptr ? Handles::node(*token.get()) : nullptr;
  }
  static void borrow(std::span<const Token> tokens, BorrowedLaunches& launches) {
    for (const Token& token : tokens) {
      if (node_of(token) != nullptr) launches.add(*token.get());
    }
  }

  /// The GPU that can join these with an empty launch, which keeps their edges on the device. That launch shares
  /// their failures with its group, so all must be in the flow's own.
  [[nodiscard]] Accelerator* common_gpu(std::span<const Launch> launches) const noexcept {
    Accelerator* gpu = nullptr;
    for (const Launch& launch : launches) {
      const Node* node = Handles::node(launch);
      if (node == nullptr || node->phase() == Phase::done) continue;
      if (node->kind != Kind::device || node->group != group || (gpu != nullptr && node->offload->gpu != gpu))
        return nullptr;
      gpu = node->offload->gpu;
    }
    return &lane_.group() == group ? gpu : nullptr;
  }

  /// A group takes the place of its members in the map, but does not wait for the events among them.
  [[nodiscard, gnu::noinline]] Token with_events(Footprint footprint, const Token& inner) {
    accesses_.find_conflicts(footprint, found_);
    std::erase_if(found_, [](const Token& other) {
      const Node* node = node_of(other);
      return node == nullptr || (node->kind != Kind::event && node->kind != Kind::join);
    });
    if (found_.empty()) return inner;
    found_.push_back(inner);
    return join(found_);
  }

  Lane& lane_;
  Token::Pool tokens_;
  AccessMap<Flow> accesses_{*this};
  std::vector<Token> found_;
  bool is_broken_ = false;  ///< A launch is missing from the map, so no later one can be ordered.
};

}  // namespace

Launch add_flow(Lane& lane, const LaunchOptions& options, std::source_location where,
                const std::function<void(const Launch&)>& build) {
  Flow flow(lane);
  const auto begin = [&](const Launch& handle) {
    flow.group = &lane.group();
    build(handle);
  };
  return add_group(lane, options, where, std::cref(begin), &flow);
}

}  // namespace weft::detail
