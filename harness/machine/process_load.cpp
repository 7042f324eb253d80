#include "machine/process_load.hpp"

#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

namespace weft::harness {
namespace {

// The threads' states tell at once what the CPU clock tells only after a tick, and they also show a spinning thread
// that is waiting for a core.
bool another_thread_runs() {
  const std::string self = std::to_string(gettid());
  std::error_code error;
  for (std::filesystem::directory_iterator thread("/proc/self/task", error), end; thread != end;
       thread.increment(error)) {
    if (thread->path().filename() == self) continue;
    std::ifstream file(thread->path() / "stat");
    std::string stat;  // "id (name) state ...", where the name may hold anything.
    std::getline(file, stat);
    const std::size_t name_end = stat.rfind(')');
    if (name_end != std::string::npos && stat.compare(name_end, 3, ") R") == 0) return true;
  }
  return false;
}

}  // namespace

double process_cpu_ms() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

bool wait_until_quiet(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (another_thread_runs()) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return true;
}

}  // namespace weft::harness
