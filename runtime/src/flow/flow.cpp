#include "flow/flow.hpp"

#include "execution/service.hpp"
#include "graph/access_map.hpp"

namespace weft::detail {
namespace {

/// The regions of one build, whose tokens are its launches.
class Flow : public DataOrder {
 public:
  using Token = Launch;

  explicit Flow(Lane& lane) noexcept : lane_(lane) {}

  [[nodiscard]] static std::uintptr_t key(const Launch& launch) noexcept {
    return reinterpret_cast<std::uintptr_t>(Handles::node(launch));
  }
  static void prefetch(const Launch& launch) noexcept { prefetch_for_write(Handles::node(launch)); }
  /// A failure is never over, so what conflicts with it is skipped however late it is launched. Observers need all.
  [[nodiscard]] bool is_over(const Launch& launch) const noexcept {
    const Node* node = Handles::node(launch);
    return node == nullptr || (lane_.observers == nullptr && node->phase() == Phase::done);
  }
  /// In the flow's own group: cancelling a group inside must not fail a join that others need.
  [[nodiscard]] Launch join(std::span<const Launch> launches) {
    Accelerator* gpu = common_gpu(launches);
    if (gpu == nullptr) return add_join(lane_, *group, launches);
    static const std::string name = "join in a flow";
    auto nothing = [](std::size_t) {};
    return gpu->launch(
        lane_,
        {.closure = stored<decltype(nothing)>(nothing), .name = name, .where = group->node->where, .after = launches});
  }

  void find_conflicts(Footprint footprint, std::vector<Launch>& after) override {
    if (is_broken_) throw std::bad_alloc();
    accesses_.find_conflicts(footprint, after);
  }

  void record(Footprint footprint, const Launch& launch) noexcept override {
    try {
      if (!is_broken_)
        accesses_.record(footprint,
                         Handles::node(launch)->kind == Kind::group ? with_events(footprint, launch) : launch);
    } catch (const std::bad_alloc&) {
      is_broken_ = true;
    }
  }

  Group* group = nullptr;

 private:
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
  [[nodiscard]] Launch with_events(Footprint footprint, const Launch& inner) {
    std::vector<Launch> others;
    accesses_.find_conflicts(footprint, others);
    std::erase_if(others, [](const Launch& other) {
      return Handles::node(other)->kind != Kind::event && Handles::node(other)->kind != Kind::join;
    });
    if (others.empty()) return inner;
    others.push_back(inner);
    return join(others);
  }

  Lane& lane_;
  AccessMap<Flow> accesses_{*this};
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
