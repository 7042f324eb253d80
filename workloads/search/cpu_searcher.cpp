#include "search/searcher.hpp"

#include <utility>
#include <vector>

namespace weft::workloads::search {
namespace {

constexpr std::size_t tasks_per_thread = 16;
constexpr std::uint64_t exhaustive_points_per_thread = 1U << 22U;

class CpuSearcher final : public Searcher {
 public:
  explicit CpuSearcher(Capacity capacity) : Searcher(capacity), slots_(capacity.slots) {
    for (Slot& slot : slots_) slot.hits = std::make_unique_for_overwrite<std::uint64_t[]>(capacity.hits);
  }

  [[nodiscard]] std::uint64_t exhaustive_batch(const Context& context) const override {
    return exhaustive_points_per_thread * context.tasks.threads();
  }

  Launch load(Context& /*context*/, const Plan& /*plan*/) override { return {}; }

  Launch search(Context& context, const Plan& plan, Range batch, std::size_t slot,
                const LaunchOptions& options) override {
    std::vector<Range> parts = plan.divide(batch, tasks_per_thread * context.tasks.threads());
    const std::size_t count = parts.size();
    Tally& tally = slots_[slot].tally = {};
    auto find = [&plan, &tally, parts = std::move(parts), hits = findings(slot).buffer](std::size_t i) {
      plan.find(parts[i], hits, tally);
    };
    return context.tasks.launch(count, std::move(find), options);
  }

  Findings findings(std::size_t slot) override {
    return {{slots_[slot].hits.get(), capacity().hits}, slots_[slot].tally};
  }

 private:
  struct Slot {
    std::unique_ptr<std::uint64_t[]> hits;
    Tally tally;
  };

  std::vector<Slot> slots_;
};

}  // namespace

std::unique_ptr<Searcher> make_cpu_searcher(Capacity capacity) { return std::make_unique<CpuSearcher>(capacity); }

}  // namespace weft::workloads::search
