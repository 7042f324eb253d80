#include "diagnosis/progress.hpp"

#include "execution/core.hpp"

#include <algorithm>
#include <bit>

namespace weft::detail {
namespace {

/// Each report of one stall comes when it is this many times as old as at the one before.
constexpr int report_spacing = 3;

std::uint64_t combined(std::uint64_t digest, std::uint64_t value) noexcept {
  return (std::rotl(digest, 23) ^ value) * 0x9e3779b97f4a7c15;
}

std::uint64_t digest_of(const ThreadState& thread) noexcept {
  return combined(combined(thread.progress(), thread.levels.back().awaited),
                  thread.synced_epoch + thread.levels.size());
}

/// Of the launches that `wait` needs, and of the threads that are in their tasks.
std::uint64_t digest_of(const Snapshot& snapshot, const OpenWait& wait) {
  const std::vector<bool> needed = needed_launches(snapshot, {&wait, 1});
  std::uint64_t digest = 0;
  for (Place place = 0; place < needed.size(); ++place) {
    const Snapshot::Pending& launch = snapshot.launches[place];
    if (needed[place]) digest = combined(digest, launch.id << 3 | static_cast<std::uint64_t>(launch.standing));
  }
  for (const ThreadState& thread : snapshot.threads) {
    const bool is_needed = std::ranges::any_of(thread.levels, [&](const ThreadState::Level& level) {
      const Place place = snapshot.place_of(level.running);
      return place != nowhere && needed[place];
    });
    if (is_needed) digest = combined(digest, thread.progress());
  }
  return digest;
}

}  // namespace

void Progress::Stillness::update(std::uint64_t now, Nanoseconds elapsed) noexcept {
  if (digest == now) {
    length += elapsed;
  } else {
    *this = {now};
  }
}

bool Progress::look(Core& core, Nanoseconds elapsed) {
  const std::vector<ThreadState> threads = thread_states(core);
  threads_.resize(threads.size());
  std::uint64_t sum = 0;
  for (std::size_t place = 0; place < threads.size(); ++place) {
    threads_[place].update(digest_of(threads[place]), elapsed);
    sum += threads[place].progress();
  }
  const bool all_is_still = sum == std::exchange(last_sum_, sum);
  const bool has_work = !core.graph.epochs.is_idle();
  if (has_work) {
    whole_.update(sum, elapsed);
  } else {
    whole_ = {};
  }
  look_at_waits(core, threads, elapsed, all_is_still);
  return has_work || !all_is_still || !waits_.empty();
}

// A snapshot takes time in proportion to the graph, so it is the last resort.
void Progress::look_at_waits(Core& core, const std::vector<ThreadState>& threads, Nanoseconds elapsed,
                             bool all_is_still) {
  std::map<OpenWait, Stillness> earlier = std::exchange(waits_, {});
  std::optional<Snapshot> snapshot;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> digests;  // Many threads may wait for one thing.
  for (std::size_t place = 0; place < threads.size(); ++place) {
    const ThreadState& thread = threads[place];
    for (std::size_t depth = 0; depth < thread.levels.size(); ++depth) {
      const OpenWait wait{place, thread.levels[depth].awaited, depth == 0 ? thread.synced_epoch : no_epoch};
      if (wait.awaited == no_launch && wait.synced_epoch == no_epoch) continue;
      Stillness& stillness = waits_[wait];
      const auto known = earlier.find(wait);
      const bool runs_only_its_needs = depth != 0 || core.scheduler->traits.workers != 0;
      if (known == earlier.end() || (runs_only_its_needs && threads_[place].length == Nanoseconds{})) continue;
      stillness = known->second;
      if (all_is_still && stillness.digest) {
        stillness.length += elapsed;
        continue;
      }
      if (!snapshot) snapshot.emplace(core);
      const auto [entry, is_new] = digests.try_emplace({wait.awaited, wait.synced_epoch});
      if (is_new) entry->second = digest_of(*snapshot, wait);
      const std::uint64_t digest = entry->second;
      if (all_is_still) stillness.digest = digest;
      stillness.update(digest, elapsed);
    }
  }
}

std::optional<Nanoseconds> Progress::stall() const noexcept {
  Nanoseconds longest = whole_.length;
  for (const auto& [wait, stillness] : waits_) longest = std::max(longest, stillness.length);
  return patience_ != Nanoseconds{} && longest >= patience_ ? std::optional(longest) : std::nullopt;
}

void Progress::excuse() noexcept {
  whole_ = {whole_.digest};
  for (auto& [wait, stillness] : waits_) stillness = {stillness.digest};
}

std::vector<OpenWait> Progress::stalled_waits() const {
  std::vector<OpenWait> stalled;
  for (const auto& [wait, stillness] : waits_) {
    if (2 * stillness.length >= patience_) stalled.push_back(wait);
  }
  return stalled;
}

bool Progress::take_due_report() noexcept {
  const auto is_due = [&](const Stillness& one) { return one.length >= std::max(patience_, one.next_report); };
  const bool any_is_due = is_due(whole_) || std::ranges::any_of(waits_, is_due, [](auto& wait) { return wait.second; });
  if (!any_is_due || patience_ == Nanoseconds{}) return false;
  const auto put_off = [&](Stillness& one) {
    if (2 * one.length >= patience_) one.next_report = report_spacing * std::max(one.length, patience_);
  };
  put_off(whole_);
  for (auto& [wait, stillness] : waits_) put_off(stillness);
  return true;
}

Nanoseconds Progress::time_in_state(std::size_t place, const ThreadState& state) const noexcept {
  return place < threads_.size() && threads_[place].digest == digest_of(state) ? threads_[place].length : Nanoseconds{};
}

}  // namespace weft::detail
