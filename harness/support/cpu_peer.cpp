#include "support/cpu_peer.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/version.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace weft::workloads {
namespace {

/// Threads draw ranges from one counter, so that uneven work is balanced. The caller is one of them.
void fork_join(std::size_t threads, std::size_t count, const std::function<void(std::size_t, std::size_t)>& body) {
  constexpr std::size_t ranges_per_thread = 16;
  const std::size_t step = std::max<std::size_t>(1, count / (threads * ranges_per_thread));
  std::atomic<std::size_t> next{0};
  const auto work = [&] {
    for (std::size_t begin = next.fetch_add(step); begin < count; begin = next.fetch_add(step)) {
      body(begin, std::min(count, begin + step));
    }
  };
  std::vector<std::jthread> others;
  for (std::size_t i = 1; i < std::min(threads, count); ++i) others.emplace_back(work);
  work();
}

}  // namespace

struct CpuPeer::Arena {
  explicit Arena(std::size_t threads)
      : limit(tbb::global_control::max_allowed_parallelism, threads), arena(static_cast<int>(threads)) {}

  // A thread stops stealing once half its stack is used, which a deep recursion nearly reaches with the default 4 MiB.
  // It is set for every peer, since workers outlive an arena and keep their stacks.
  tbb::global_control stack{tbb::global_control::thread_stack_size, std::size_t{8} << 20};
  tbb::global_control limit;  // Without it oneTBB never starts more threads than there are cores.
  tbb::task_arena arena;
};

CpuPeer::CpuPeer(Variant variant, std::size_t threads)
    : variant_(variant),
      threads_(threads),
      arena_(variant == Variant::spin || variant == Variant::sleep ? std::make_shared<Arena>(threads) : nullptr) {}

std::string CpuPeer::name() const {
  if (is_tbb()) return "oneTBB " + std::to_string(TBB_VERSION_MAJOR) + "." + std::to_string(TBB_VERSION_MINOR);
  return is_serial() ? "plain loop" : "std::thread fork-join, " + std::to_string(threads_ - 1) + " new a loop";
}

std::string CpuPeer::running(const std::string& code) const { return is_serial() ? code : code + " on " + name(); }

void CpuPeer::for_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& body) const {
  if (is_tbb()) {
    using Range = tbb::blocked_range<std::size_t>;
    arena_->arena.execute(
        [&] { tbb::parallel_for(Range(0, count), [&](const Range& range) { body(range.begin(), range.end()); }); });
  } else if (variant_ == Variant::spawn) {
    fork_join(threads_, count, body);
  } else {
    body(0, count);
  }
}

void CpuPeer::in_arena(const std::function<void()>& work) const { arena_->arena.execute(work); }

}  // namespace weft::workloads
