// A batch is a range of points: a search launch, then a write launch that also follows the write before it.
//
// When a batch overfills its buffer, its write passes on the hits below the first one dropped and stops there. The
// batches behind it then do not begin where the output ends, so they write nothing, and the search goes back to that
// point with smaller batches. A batch with no more points than the buffer has places cannot overfill it.

#include "search/batches.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace weft::workloads::search {
namespace {

constexpr std::size_t pruned_regions = 8;
constexpr std::uint64_t shrink_factor = 8;

/// Hands out batches in order, each as large as the hits so far suggest.
class BatchSource {
 public:
  /// No batch reaches across the end of a region, and the points between regions are left out.
  BatchSource(std::vector<Range> regions, std::uint64_t most_points, std::uint64_t buffer_hits)
      : regions_(std::move(regions)), most_points_(most_points), buffer_hits_(buffer_hits), points_(most_points) {}

  /// Where the batch before the next one ended.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] bool has_more() const { return !regions_.empty() && position_ < regions_.back().end; }

  Range next() {
    const Range region = *std::ranges::upper_bound(regions_, position_, {}, &Range::end);
    const std::uint64_t begin = std::max(position_, region.begin);
    position_ = begin + std::min(points_, region.end - begin);
    return {begin, position_};
  }

  void completed(Range batch, std::uint64_t hits) {
    const std::uint64_t points = batch.end - batch.begin;
    if (hits <= buffer_hits_ / 4) points_ = std::max(points_, points < most_points_ / 2 ? 2 * points : most_points_);
  }

  void go_back(Range batch, std::uint64_t first_dropped) {
    position_ = first_dropped;
    points_ = std::min(most_points_, std::max(buffer_hits_, (batch.end - batch.begin) / shrink_factor));
  }

 private:
  std::vector<Range> regions_;
  std::uint64_t most_points_;
  std::uint64_t buffer_hits_;
  std::uint64_t points_;
  std::uint64_t position_ = 0;
};

class Pipeline {
 public:
  Pipeline(Context& context, Searcher& searcher, const Plan& plan, const HitSink& sink)
      : context_(context), searcher_(searcher), plan_(plan), sink_(sink), slots_(searcher.capacity().slots) {}
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  // The last write follows every launch but, when launching failed half-way, the newest.
  ~Pipeline() {
    for (const Launch* launch : {&newest_, &last_write_}) {
      try {
        context_.tasks.wait(*launch);
      } catch (...) {  // NOLINT(bugprone-empty-catch): the first failure is already on its way to the caller.
      }
    }
  }

  std::uint64_t run(BatchSource source) {
    const Launch loaded = newest_ = searcher_.load(context_, plan_);
    std::uint64_t started = 0;
    std::uint64_t retired = 0;
    while (source.has_more() || retired < started) {
      while (source.has_more() && started - retired < slots_.size()) start(source, started++, loaded);
      const Slot& oldest = slots_[retired++ % slots_.size()];
      context_.tasks.wait(oldest.write);
      if (oldest.tally.first_dropped < oldest.batch.end) {
        context_.tasks.wait(last_write_);
        retired = started;
        source.go_back(oldest.batch, oldest.tally.first_dropped);
      } else {
        source.completed(oldest.batch, oldest.tally.offered);
      }
    }
    context_.tasks.wait(loaded);
    return hit_count_;
  }

 private:
  struct Slot {
    Range batch;
    Launch write;
    Tally tally;  ///< Set by `write`.
  };

  void start(BatchSource& source, std::uint64_t number, const Launch& loaded) {
    const std::size_t slot = number % slots_.size();
    const std::uint64_t follows = source.position();
    const std::string name = " batch " + std::to_string(number);
    slots_[slot].batch = source.next();
    newest_ = searcher_.search(context_, plan_, slots_[slot].batch, slot, {.name = "search" + name, .after = {loaded}});
    slots_[slot].write = last_write_ =
        context_.tasks.launch(1, [this, slot, follows](std::size_t) { write(slot, follows); },
                              {.name = "write" + name, .after = {newest_, last_write_}, .priority = Priority::high});
  }

  void write(std::size_t slot, std::uint64_t follows) {
    if (follows != written_up_to_) return;
    const auto [buffer, tally] = searcher_.findings(slot);
    std::span<std::uint64_t> hits = buffer.first(std::min<std::uint64_t>(buffer.size(), tally.offered));
    std::ranges::sort(hits);
    hits = {hits.begin(), std::ranges::lower_bound(hits, tally.first_dropped)};
    sink_(hits);
    hit_count_ += hits.size();
    written_up_to_ = std::min(slots_[slot].batch.end, tally.first_dropped);
    slots_[slot].tally = tally;
  }

  Context& context_;
  Searcher& searcher_;
  const Plan& plan_;
  const HitSink& sink_;
  std::vector<Slot> slots_;
  Launch newest_;
  Launch last_write_;
  // Only the writes, which form a chain, touch these while launches are in flight.
  std::uint64_t written_up_to_ = 0;
  std::uint64_t hit_count_ = 0;
};

}  // namespace

std::uint64_t search_in_batches(Context& context, Searcher& searcher, const Problem& problem, Range range,
                                Method method, const HitSink& sink) {
  if (range.begin >= range.end) return 0;
  const Plan plan(problem, method);
  const bool is_pruned = method == Method::pruned;
  BatchSource source(plan.divide(range, is_pruned ? pruned_regions : 1),
                     is_pruned ? kernels::search::most_points : searcher.exhaustive_batch(context),
                     searcher.capacity().hits);
  return Pipeline(context, searcher, plan, sink).run(std::move(source));
}

}  // namespace weft::workloads::search
