#include "search/searcher.hpp"

#include <utility>
#include <vector>

namespace weft::workloads::search {
namespace {

constexpr std::size_t tasks_per_thread = 16;
constexpr std::uint64_t nodes_per_thread = 1U << 17U;
constexpr std::uint64_t points_per_thread = 1U << 22U;

/// Launches `body(part)` for parts of the batch.
template <class Body>
Launch launch_parts(TaskSystem& tasks, const Plan& plan, Range batch, Body body, const LaunchOptions& options) {
  std::vector<Range> parts = plan.divide(batch, tasks_per_thread * tasks.threads());
  const std::size_t count = parts.size();
  return tasks.launch(count, [body, parts = std::move(parts)](std::size_t i) { body(parts[i]); }, options);
}

class CpuBufferSearcher final : public Searcher {
 public:
  CpuBufferSearcher(Version version, Capacity capacity) : Searcher(version, capacity), slots_(capacity.slots) {
    for (Slot& slot : slots_) slot.hits = std::make_unique_for_overwrite<std::uint64_t[]>(capacity.hits);
  }

  [[nodiscard]] std::uint64_t batch_work(const Context& context) const override {
    return (version() == Version::pruned ? nodes_per_thread : points_per_thread) * context.tasks.threads();
  }

  Launch search(const Context& context, const Plan& plan, const Batch& batch, std::size_t slot,
                const Dependencies& after) override {
    Tally& tally = slots_[slot].tally = {};
    const auto find = [&tasks = context.tasks, &plan, &tally, buffer = hits(slot)](Range part) {
      plan.find(part, buffer, tally, [&] { throw_if_stopped(tasks); });
    };
    return launch_parts(context.tasks, plan, batch.points, find,
                        {.name = launch_name("search", batch), .after = after});
  }

  [[nodiscard]] Findings decode(Range batch, std::size_t slot) const override {
    return decode_buffer(batch, hits(slot), slots_[slot].tally);
  }

 private:
  struct Slot {
    std::unique_ptr<std::uint64_t[]> hits;
    Tally tally;
  };

  [[nodiscard]] std::span<std::uint64_t> hits(std::size_t slot) const {
    return {slots_[slot].hits.get(), capacity().hits};
  }

  std::vector<Slot> slots_;
};

class CpuFlagSearcher final : public Searcher {
 public:
  explicit CpuFlagSearcher(std::size_t most_hits) : Searcher(Version::batched, {.slots = 1, .hits = most_hits}) {}

  [[nodiscard]] std::uint64_t batch_work(const Context& /*context*/) const override { return most_flagged_points; }

  Launch search(const Context& context, const Plan& plan, const Batch& batch, std::size_t /*slot*/,
                const Dependencies& after) override {
    const auto flag = [&plan, flags = flags_.get(), first = batch.points.begin](Range part) {
      plan.flag(part, {flags + (part.begin - first), part.end - part.begin});
    };
    return launch_parts(context.tasks, plan, batch.points, flag,
                        {.name = launch_name("search", batch), .after = after});
  }

  [[nodiscard]] Findings decode(Range batch, std::size_t /*slot*/) const override {
    return decode_flags(batch, flags_.get(), capacity().hits);
  }

 private:
  std::unique_ptr<std::uint8_t[]> flags_ = std::make_unique_for_overwrite<std::uint8_t[]>(most_flagged_points);
};

}  // namespace

std::unique_ptr<Searcher> make_cpu_searcher(Version version, Capacity capacity) {
  if (version == Version::batched) return std::make_unique<CpuFlagSearcher>(capacity.hits);
  return std::make_unique<CpuBufferSearcher>(version, capacity);
}

}  // namespace weft::workloads::search
