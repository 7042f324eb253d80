#include "platform/cpu_spread.hpp"

#include <mutex>

namespace weft::detail {

CpuSpread::CpuSpread() noexcept { CPU_SET(sched_getcpu(), &taken_); }

void CpuSpread::settle() noexcept {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  const int current = sched_getcpu();
  int chosen = current;
  {
    const std::scoped_lock lock(lock_);
    for (int step = 0; step < CPU_SETSIZE; ++step) {
      const int cpu = (current + step) % CPU_SETSIZE;
      if (!CPU_ISSET(cpu, &allowed) || CPU_ISSET(cpu, &taken_)) continue;
      CPU_SET(cpu, &taken_);
      chosen = cpu;
      break;
    }
  }
  if (chosen == current) return;
  cpu_set_t only{};
  CPU_SET(chosen, &only);
  if (sched_setaffinity(0, sizeof only, &only) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace weft::detail
