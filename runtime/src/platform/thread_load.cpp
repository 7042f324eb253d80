#include "platform/thread_load.hpp"

#include <pthread.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

namespace weft::detail {

ThreadId ThreadId::of_this_thread() noexcept {
  // A borrowed thread asks each time that it comes. Only `gettid` is a system call, and after a fork both differ.
  static constinit thread_local ThreadId known;
  clockid_t cpu_clock = 0;
  pthread_getcpuclockid(pthread_self(), &cpu_clock);
  if (known.cpu_clock != cpu_clock) known = {gettid(), cpu_clock};
  return known;
}

ThreadLoad load_of(ThreadId thread) {
  ThreadLoad load;
  if (timespec time{}; clock_gettime(thread.cpu_clock, &time) == 0) {
    load.cpu_time = std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  // "tid (name) state ...", where the name may hold anything.
  std::string stat;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread.tid) + "/stat"), stat, '\0');
  const std::size_t open = stat.find('(');
  const std::size_t close = stat.rfind(')');
  if (open < close && close != std::string::npos && close + 2 < stat.size()) {
    load.name = stat.substr(open + 1, close - open - 1);
    load.is_runnable = stat[close + 2] == 'R';
  }
  return load;
}

}  // namespace weft::detail
