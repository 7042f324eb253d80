#include <weft/kernels/detail/search.hpp>

#include "search/exhaustive_scan.hpp"
#include "search/pruned_walk.hpp"
#include "search/tables.hpp"

#include <algorithm>
#include <atomic>
#include <random>
#include <utility>

namespace weft::kernels::search {
namespace {

// Smaller parts cost more to hand out than to search.
constexpr std::uint64_t least_pruned_part = 64;
constexpr std::uint64_t least_exhaustive_part = 8192;
// These take about a millisecond.
constexpr unsigned steps_per_check = 1U << 14U;

/// A team of one thread. It gathers hits before it takes room for them, since threads share the tally's cache line.
class LoneThread {
 public:
  static constexpr unsigned size = 1;
  static unsigned lane() { return 0; }

  LoneThread(std::span<std::uint64_t> hits, Tally& tally, const std::function<void()>& check)
      : hits_(hits), tally_(tally), check_(check) {}

  static Interval narrow(const Bounds& bounds, unsigned level, const Point& r, Interval interval) {
    constexpr unsigned block = 8;
    static_assert(Bounds::capacity % block == 0);
    for (std::size_t first = 0; first < bounds.count && interval.low <= interval.high; first += block) {
      std::array<double, block> centres;
      std::copy_n(&bounds.centres[first], block, centres.begin());
      for (std::size_t j = 0; j < level; ++j) {
        for (std::size_t b = 0; b < block; ++b) centres[b] += bounds.weights[j][first + b] * r[j];
      }
      for (std::size_t b = 0; b < std::min<std::size_t>(block, bounds.count - first); ++b) {
        interval.low = std::max(interval.low, centres[b] - bounds.radii[first + b]);
        interval.high = std::min(interval.high, centres[b] + bounds.radii[first + b]);
      }
    }
    return interval;
  }

  bool offer(bool is_hit, std::uint64_t number) {
    if (is_hit) gathered_[count_++] = number;
    return count_ < gathered_.size() || flush();
  }

  void step() {
    if (++steps_ % steps_per_check == 0 && check_) check_();
  }

  // Relaxed: whoever reads the buffer has first waited for the threads that filled it.
  bool flush() {
    const std::size_t count = std::exchange(count_, 0);
    if (count == 0) return true;
    const std::uint64_t place = std::atomic_ref(tally_.offered).fetch_add(count, std::memory_order_relaxed);
    const std::size_t kept = place < hits_.size() ? std::min<std::size_t>(count, hits_.size() - place) : 0;
    if (kept != 0) std::copy_n(gathered_.begin(), kept, &hits_[place]);
    if (kept == count) return true;
    const std::atomic_ref first_dropped(tally_.first_dropped);
    std::uint64_t seen = first_dropped.load(std::memory_order_relaxed);
    while (gathered_[kept] < seen &&
           !first_dropped.compare_exchange_weak(seen, gathered_[kept], std::memory_order_relaxed)) {
    }
    return false;
  }

 private:
  std::span<std::uint64_t> hits_;
  Tally& tally_;
  const std::function<void()>& check_;
  unsigned steps_ = 0;
  std::array<std::uint64_t, 128> gathered_{};
  std::size_t count_ = 0;
};

/// Appends up to `ways` parts of `range`, cut between `indices`, where index i begins at point base + i·stride.
void cut_evenly(Range range, std::uint64_t base, std::uint64_t stride, Range indices, std::uint64_t ways,
                std::vector<Range>& parts) {
  const std::uint64_t step = (indices.end - indices.begin - 1) / ways + 1;
  for (std::uint64_t index = indices.begin; index < indices.end;) {
    const std::uint64_t next = index + std::min(step, indices.end - index);
    parts.push_back({std::max(range.begin, base + index * stride), std::min(range.end, base + next * stride)});
    index = next;
  }
}

/// Cuts `range` at the first variable that has a choice of values in it, leaving out those that the bounds exclude.
void branch(const Tables& tables, Range range, std::uint64_t ways, std::vector<Range>& parts) {
  Point r{};
  std::uint64_t base = 0;
  for (unsigned level = 0;; ++level) {
    const std::uint64_t stride = tables.strides[level];
    const std::uint64_t first = range.begin > base ? (range.begin - base) / stride : 0;
    Range indices{first, first + 1};
    if (range.end > base + indices.end * stride) indices = feasible_indices<LoneThread>(tables, level, r, base, range);
    if (indices.begin >= indices.end) return;
    if (indices.end - indices.begin > 1 || level + 1 == tables.problem.variable_count) {
      cut_evenly(range, base, stride, indices, ways, parts);
      return;
    }
    r[level] = static_cast<double>(indices.begin);
    base += indices.begin * stride;
    range = {std::max(range.begin, base), std::min(range.end, base + stride)};
  }
}

std::vector<Range> divide_by_branching(const Tables& tables, Range range, std::size_t wanted) {
  const auto is_large = [](Range part) { return part.end - part.begin > least_pruned_part; };
  std::vector<Range> parts{range};
  std::vector<Range> finer;
  while (parts.size() < wanted && std::ranges::any_of(parts, is_large)) {
    const std::size_t ways = (wanted - 1) / parts.size() + 1;
    finer.clear();
    for (const Range part : parts) {
      if (is_large(part)) {
        branch(tables, part, ways, finer);
      } else {
        finer.push_back(part);
      }
    }
    parts.swap(finer);
  }
  return parts;
}

/// Knuth's estimate of a tree's size: one random path, each of whose nodes stands for all those at its depth.
double probe(const Tables& tables, Range range, std::mt19937_64& random) {
  Point r{};
  std::uint64_t base = 0;
  double width = 1;
  double nodes = 1;
  for (unsigned level = 0; level < tables.problem.variable_count; ++level) {
    const Range indices = feasible_indices<LoneThread>(tables, level, r, base, range);
    if (indices.begin >= indices.end) break;
    width *= static_cast<double>(indices.end - indices.begin);
    nodes += width;
    const std::uint64_t index = indices.begin + random() % (indices.end - indices.begin);
    r[level] = static_cast<double>(index);
    base += index * tables.strides[level];
  }
  return nodes;
}

template <class Offer>
void scan_range(const Tables& tables, Range range, const Offer& offer) {
  const std::uint64_t last = tile_of(tables.screen, range.end - 1);
  std::uint64_t tile = tile_of(tables.screen, range.begin);
  while (tile <= last && scan_tile(tables, tile, range, offer)) ++tile;
}

}  // namespace

Plan::Plan(const Problem& problem, Method method) : method_(method), tables_(std::make_unique<Tables>()) {
  tables_->problem = problem;
  std::uint64_t stride = 1;
  for (unsigned j = problem.variable_count; j-- > 0;) {
    tables_->strides[j] = stride;
    stride *= problem.axes[j].count;
  }
  if (method == Method::pruned) {
    derive_bounds(*tables_);
  } else {
    derive_screen(*tables_);
  }
}

Plan::~Plan() = default;

std::vector<Range> Plan::divide(Range range, std::size_t wanted) const {
  if (range.begin >= range.end) return {};
  if (method_ == Method::pruned) return divide_by_branching(*tables_, range, wanted);
  const std::uint64_t most_ways = (range.end - range.begin - 1) / least_exhaustive_part + 1;
  std::vector<Range> parts;
  cut_evenly(range, 0, 1, range, std::min<std::uint64_t>(wanted, most_ways), parts);
  return parts;
}

double Plan::estimate_work(Range range, unsigned probes) const {
  if (range.begin >= range.end) return 0;
  if (method_ == Method::exhaustive) return static_cast<double>(range.end - range.begin);
  std::mt19937_64 random(range.begin);
  double sum = 0;
  for (unsigned i = 0; i < probes; ++i) sum += probe(*tables_, range, random);
  return sum / probes;
}

void Plan::find(Range range, std::span<std::uint64_t> hits, Tally& tally, const std::function<void()>& check) const {
  if (range.begin >= range.end) return;
  if (std::atomic_ref(tally.first_dropped).load(std::memory_order_relaxed) < range.begin) return;
  LoneThread thread(hits, tally, check);
  if (method_ == Method::pruned) {
    walk(*tables_, range, thread);
  } else {
    scan_range(*tables_, range, [&thread](std::uint64_t number) { return thread.offer(true, number); });
  }
  thread.flush();
}

void Plan::flag(Range range, std::span<std::uint8_t> flags) const {
  std::ranges::fill(flags, std::uint8_t{0});
  scan_range(*tables_, range, FlagSetter{flags.data(), range.begin});
}

std::span<const std::byte> Plan::tables() const noexcept { return std::as_bytes(std::span(tables_.get(), 1)); }

std::size_t Plan::table_bytes() noexcept { return sizeof(Tables); }

std::uint64_t Plan::tile_count(Range range) const {
  return tile_of(tables_->screen, range.end - 1) - tile_of(tables_->screen, range.begin) + 1;
}

}  // namespace weft::kernels::search
