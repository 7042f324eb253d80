#include "search/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace weft::workloads::search {
namespace {

using kernels::search::Method;
using kernels::search::Plan;

// One worker needs a few batches to overlap their steps. Several need many, so that the last ones are short.
constexpr std::size_t least_lone_batches = 8;
constexpr std::size_t least_batches_per_worker = 32;
constexpr std::size_t most_regions = 1U << 16U;
constexpr std::uint64_t least_shared_points = 1U << 12U;

constexpr unsigned probes_of_whole = 128;
constexpr unsigned probes_of_region = 4;

constexpr std::size_t most_entries = 1U << 14U;
constexpr std::size_t waiting_buffers = 8;
constexpr std::uint64_t shrink_factor = 8;

std::vector<Range> regions_of(const Plan& plan, Range range, Schedule::Sizing sizing) {
  if (plan.method() == Method::exhaustive) return plan.divide(range, 1);
  const double by_work = plan.estimate_work(range, probes_of_whole) / static_cast<double>(sizing.batch_work);
  const std::size_t least = sizing.workers == 1 ? least_lone_batches : least_batches_per_worker * sizing.workers;
  return plan.divide(range, std::max(least, static_cast<std::size_t>(std::min<double>(by_work, most_regions))));
}

std::uint64_t most_points_of(const Plan& plan, Range range, Schedule::Sizing sizing) {
  if (plan.method() == Method::pruned) return kernels::search::most_points;
  if (sizing.workers == 1) return sizing.batch_work;
  const std::uint64_t share = (range.end - range.begin) / (least_batches_per_worker * sizing.workers);
  return std::min(sizing.batch_work, std::max(share, least_shared_points));
}

}  // namespace

Schedule::Schedule(const Plan& plan, Range range, Sizing sizing)
    : sizing_(sizing),
      regions_(regions_of(plan, range, sizing)),
      work_before_{0},
      most_points_(most_points_of(plan, range, sizing)),
      points_(most_points_) {
  for (const Range region : regions_) {
    work_before_.push_back(work_before_.back() + plan.estimate_work(region, probes_of_region));
  }
}

std::size_t Schedule::region_from(std::uint64_t point) const {
  return std::ranges::upper_bound(regions_, point, {}, &Range::end) - regions_.begin();
}

std::optional<Batch> Schedule::next() {
  if (!has_points() || entries_.size() >= most_entries) return std::nullopt;
  if (waiting_hits_ >= waiting_buffers * sizing_.buffer_hits) return std::nullopt;
  const Range region = regions_[region_from(position_)];
  const std::uint64_t begin = std::max(position_, region.begin);
  position_ = begin + std::min(points_, region.end - begin);
  entries_.push_back({{batch_count_++, {begin, position_}}, std::nullopt});
  return entries_.back().batch;
}

void Schedule::deposit(std::uint64_t batch_number, Findings findings) {
  const auto entry =
      std::ranges::lower_bound(entries_, batch_number, {}, [](const Entry& e) { return e.batch.number; });
  if (entry == entries_.end() || entry->batch.number != batch_number) return;
  const Range batch = entry->batch.points;
  const std::uint64_t points = batch.end - batch.begin;
  const std::uint64_t end = findings.end;
  const std::size_t hits = findings.hits.size();
  entry->findings = std::move(findings);
  waiting_hits_ += hits;

  if (end < batch.end) {
    forget_after(batch_number);
    position_ = end;
    points_ = std::min(most_points_, std::max<std::uint64_t>(sizing_.buffer_hits, points / shrink_factor));
  } else if (hits <= sizing_.buffer_hits / 4) {
    points_ = std::max(points_, points < most_points_ / 2 ? 2 * points : most_points_);
  }
}

void Schedule::forget_after(std::uint64_t batch_number) {
  for (; entries_.back().batch.number != batch_number; entries_.pop_back()) {
    if (entries_.back().findings) waiting_hits_ -= entries_.back().findings->hits.size();
  }
}

std::optional<Schedule::Released> Schedule::release() {
  if (entries_.empty() || !entries_.front().findings) return std::nullopt;
  Released released{entries_.front().batch, std::move(entries_.front().findings->hits)};
  entries_.pop_front();
  return released;
}

double Schedule::share_done() const {
  if (is_done()) return 1;
  const std::uint64_t point = entries_.empty() ? position_ : entries_.front().batch.points.begin;
  const std::size_t index = region_from(point);
  const Range region = regions_[index];
  const double part = static_cast<double>(std::max(point, region.begin) - region.begin) /
                      static_cast<double>(region.end - region.begin);
  return std::lerp(work_before_[index], work_before_[index + 1], part) / work_before_.back();
}

}  // namespace weft::workloads::search
