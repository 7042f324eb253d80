#include "machine/process_load.hpp"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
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

double OthersLoad::others_ms() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::ifstream file("/proc/stat");
  double ticks = 0;
  for (std::string name; file >> name && name.starts_with("cpu"); file.ignore(std::numeric_limits<int>::max(), '\n')) {
    std::array<double, 8> times{};
    for (double& time : times) file >> time;
    const auto [user, niced, system, idle, waiting, interrupts, soft_interrupts, stolen] = times;
    if (name != "cpu" && CPU_ISSET(std::stoi(name.substr(3)), &allowed)) ticks += user + niced + system + stolen;
  }
  return 1e3 * ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) - process_cpu_ms();
}

double OthersLoad::cores() const {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const double error_ms = 30 + 10 * CPU_COUNT(&allowed);
  const double taken_ms = others_ms() - others_ms_;
  const std::chrono::duration<double, std::milli> passed = std::chrono::steady_clock::now() - began_;
  return taken_ms > error_ms ? taken_ms / passed.count() : 0;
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
