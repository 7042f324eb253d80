#include "flow/flow.hpp"

#include "execution/service.hpp"
#include "flow/held_launches.hpp"
#include "graph/access_map.hpp"

namespace weft::detail {
namespace {

/// The regions of one build, whose tokens are its launches.
class Flow : public DataOrder {
 public:
  using Token = HeldLaunches::Ticket;

  /// Observers need an edge even to what is done.
  explicit Flow(Lane& lane)
      : lane_(lane), accesses_(*this, lane.flow_memory), launches_(accesses_.memory(), lane.observers != nullptr) {}

  /// A failure is never over, so what conflicts with it is skipped however late it is launched.
  [[nodiscard]] bool is_over(Token token) noexcept { return !launches_.holds(token); }
  /// In the flow's own group: cancelling a group inside must not fail a join that others need.
  [[nodiscard, gnu::noinline]] Token join(std::span<const Token> tokens) {
    BorrowedLaunches launches;
    borrow(tokens, launches);
    Accelerator* gpu = common_gpu(launches.all());
    if (gpu == nullptr) return launches_.add(add_join(lane_, *group, launches.all()));
    static const std::string name = "join in a flow";
    auto nothing = [](std::size_t) {};
    return launches_.add(gpu->launch(lane_, {.closure = stored<decltype(nothing)>(nothing),
                                             .name = name,
                                             .where = group->node->where,
                                             .after = launches.all()}));
  }

  [[gnu::flatten, gnu::noinline]] void find_conflicts(const Footprint& footprint, BorrowedLaunches& after) override {
    if (is_broken_) throw std::bad_alloc();
    accesses_.find_conflicts(footprint, found_);
    borrow(found_, after);
  }

  [[gnu::flatten, gnu::noinline]] void record(const Footprint& footprint, Launch launch) noexcept override {
    try {
      if (is_broken_) return;
      const Kind kind = Handles::node(launch)->kind;
      if (kind == Kind::device) launches_.expect_clutter();  // A Train takes only launches that have no handle.
      Token token = launches_.add(std::move(launch));
      if (kind == Kind::group) token = with_events(footprint, token);
      accesses_.record(footprint, token);
      if (launches_.is_cluttered(accesses_.size())) {
        launches_.keep_only([&](const auto& keep) { accesses_.for_each_token(keep); });
      }
    } catch (const std::bad_alloc&) {
      is_broken_ = true;
    }
  }

  Group* group = nullptr;

 private:
  void borrow(std::span<const Token> tokens, BorrowedLaunches& borrowed) const {
    for (const Token token : tokens) {
      borrowed.add(launches_.find(token));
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
  [[nodiscard, gnu::noinline]] Token with_events(Footprint footprint, Token inner) {
    accesses_.find_conflicts(footprint, found_);
    std::erase_if(found_, [&](Token other) {
      const Node* node = launches_.find(other);
      return node == nullptr || (node->kind != Kind::event && node->kind != Kind::join);
    });
    if (found_.empty()) return inner;
    found_.push_back(inner);
    return join(found_);
  }

  Lane& lane_;
  AccessMap<Flow> accesses_;
  HeldLaunches launches_;
  std::vector<Token> found_;
  bool is_broken_ = false;  ///< A launch is missing from the map, so no later one can be ordered.
};

}  // namespace

[[gnu::noinline]] Launch add_flow(Lane& lane, const LaunchOptions& options, std::source_location where,
                                  const std::function<void(const Launch&)>& build) {
  if (const Builder* outer = lane.frames.top().builder; outer != nullptr && outer->order != nullptr) {
    return add_group(lane, options, where, build, nullptr);  // It goes on with the outer flow's regions.
  }
  Flow flow(lane);
  const auto begin = [&](const Launch& handle) {
    flow.group = &lane.group();
    build(handle);
  };
  return add_group(lane, options, where, std::cref(begin), &flow);
}

}  // namespace weft::detail
