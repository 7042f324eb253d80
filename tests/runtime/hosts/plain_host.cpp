// A host for builds with no oneTBB, or with a sanitizer, which cannot see how oneTBB hands a job over.

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace weft::testing {
namespace {

class Host {
 public:
  Host() {
    for (int thread = 0; thread < 8; ++thread) std::thread([this] { serve(); }).detach();
  }

  void add(std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    added_.notify_one();
  }

 private:
  void serve() {
    for (;;) {
      std::unique_lock lock(mutex_);
      added_.wait(lock, [&] { return !jobs_.empty(); });
      const std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
    }
  }

  std::mutex mutex_;
  std::condition_variable added_;
  std::deque<std::function<void()>> jobs_;
};

}  // namespace

std::function<void(std::function<void()>)> host_executor() {
  static auto* const host = new Host;
  return [](std::function<void()> job) { host->add(std::move(job)); };
}

}  // namespace weft::testing
