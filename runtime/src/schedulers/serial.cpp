#include "schedulers/ordered_queue.hpp"
#include "schedulers/scheduler.hpp"

#include <atomic>
#include <mutex>

namespace weft::detail {
namespace {

/// Has no threads: it keeps ready launches in order for the callers that wait.
class SerialScheduler : public Scheduler {
 public:
  void submit(Lane& /*lane*/, const Ready& ready) override {
    const std::scoped_lock lock(mutex_);
    ready_.prune();
    ready_.push(ready);
    may_have_ready_.store(true);
  }

  void share(Lane& /*lane*/, Opening /*opening*/) override {}

  Ready take(Lane& /*lane*/, std::uint64_t epoch_limit) override {
    const std::scoped_lock lock(mutex_);
    if (ready_.empty()) may_have_ready_.store(false);
    return ready_.pop(epoch_limit);
  }

  bool has_ready(Lane& /*lane*/, std::uint64_t epoch_limit) override {
    if (!may_have_ready_.load()) return false;
    const std::scoped_lock lock(mutex_);
    return ready_.has(epoch_limit);
  }

 private:
  std::mutex mutex_;
  OrderedQueue ready_;
  std::atomic<bool> may_have_ready_{false};  ///< Keeps a spinning caller off the mutex.
};

}  // namespace

std::unique_ptr<Scheduler> make_serial_scheduler() { return std::make_unique<SerialScheduler>(); }

}  // namespace weft::detail
