#include "benchmarks/overhead/tally.hpp"

#include <algorithm>
#include <atomic>

namespace weft::workloads::overhead {

void Tally::clear() {
  static std::atomic<std::uint64_t> rounds{0};
  round_ = ++rounds;
  shares_.clear();
}

void Tally::join() {
  const std::scoped_lock lock(mutex_);
  mine = {round_, &shares_.emplace_back()};
}

std::optional<std::string> Tally::check(std::size_t tasks, std::size_t times) const {
  Share all;
  for (const Share& share : shares_) {
    all.tasks += share.tasks;
    all.checksum += share.checksum;
  }
  if (all.tasks != tasks * times) return std::to_string(all.tasks) + " tasks ran, not " + std::to_string(tasks * times);
  for (std::size_t task = 0; task < tasks; ++task) all.checksum -= weight(task) * times;
  if (all.checksum != 0) return "some tasks ran in place of others";
  return std::nullopt;
}

void Tally::describe(Sample& sample) const {
  double all = 0;
  double most = 0;
  for (const Share& share : shares_) {
    all += static_cast<double>(share.tasks);
    most = std::max(most, static_cast<double>(share.tasks));
  }
  sample.details.emplace_back("threads used", shares_.size());
  if (all > 0) sample.details.emplace_back("% on busiest thread", 100 * most / all);
}

}  // namespace weft::workloads::overhead
