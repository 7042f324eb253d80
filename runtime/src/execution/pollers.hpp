#pragma once

#include <atomic>

namespace weft::detail {

struct Lane;

/// A service that the pool's threads can move on, which saves the way through its own thread. Its calls run no task,
/// and wait for no other poll.
class Poller {
 public:
  virtual ~Poller() = default;
  /// For a thread that has nothing to do. Says whether anything happened.
  [[nodiscard]] virtual bool poll_when_idle(Lane& lane) noexcept = 0;
  /// For a worker that is in no task, and has just run one that was not cheap.
  virtual void poll_between_tasks(Lane& /*lane*/) noexcept {}

 private:
  friend class Pollers;

  Poller* next_ = nullptr;
};

/// The pollers of one Core, which last as long as it does.
class Pollers {
 public:
  void add(Poller& poller) noexcept {
    poller.next_ = first_.load();
    while (!first_.compare_exchange_weak(poller.next_, &poller)) {
    }
  }

  [[nodiscard]] bool poll_when_idle(Lane& lane) const noexcept {
    bool has_news = false;
    for (Poller* poller = first_.load(); poller != nullptr; poller = poller->next_) {
      has_news = poller->poll_when_idle(lane) || has_news;
    }
    return has_news;
  }

  void poll_between_tasks(Lane& lane) const noexcept {
    for (Poller* poller = first_.load(); poller != nullptr; poller = poller->next_) poller->poll_between_tasks(lane);
  }

 private:
  std::atomic<Poller*> first_{nullptr};
};

}  // namespace weft::detail
