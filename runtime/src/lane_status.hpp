#pragma once

// What a thread is doing, kept where a hang report can read it. The thread alone writes it, with plain stores to its
// own cache lines. A reader may see a mix of two moments, and checks every node that it finds here under the node's
// lock.

#include "graph/epochs.hpp"
#include "graph/node.hpp"
#include "platform/thread_load.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <source_location>

namespace weft::detail {

/// A thread's last few scheduler events. Reading the clock would add a third to an empty launch, so within a run of
/// ends it is read only now and then, and after each of the watchdog's looks.
class Journal {
 public:
  static constexpr std::size_t length = 8;
  static constexpr std::size_t longest_name = 37;

  enum class Deed : std::uint8_t { none, ended, slept_in_wait, slept_in_sync };

  struct Entry {
    std::atomic<std::uint64_t> at{0};  ///< In `ticks()`.
    std::atomic<std::source_location> where{};
    std::atomic<Deed> deed{Deed::none};
    std::atomic<Kind> kind{Kind::tasks};
    std::atomic<Phase> outcome{Phase::done};
    std::array<std::atomic<char>, longest_name> name{};  ///< Ends at the first zero, if there is one.
  };

  /// `node` is locked.
  void note_end(const Node& node, std::uint32_t looks) noexcept {
    constexpr std::size_t ends_per_reading = 32;
    if (std::exchange(looks_, looks) != looks || next_ % ends_per_reading == 0) break_run();
    describe(add(Deed::ended), node);
  }
  /// `awaited` is locked, or null for a sync.
  void note_sleep(const Node* awaited) noexcept {
    break_run();
    Entry& entry = add(awaited != nullptr ? Deed::slept_in_wait : Deed::slept_in_sync);
    if (awaited != nullptr) describe(entry, *awaited);
    break_run();
  }
  /// The next event has its exact time.
  void break_run() noexcept { now_ = 0; }

  [[nodiscard]] const std::array<Entry, length>& entries() const noexcept { return entries_; }

 private:
  static void describe(Entry& entry, const Node& node) noexcept {
    entry.where.store(node.where, relaxed);
    entry.kind.store(node.kind, relaxed);
    entry.outcome.store(node.outcome, relaxed);
    const char* name = node.name;
    for (std::atomic<char>& letter : entry.name) {
      const char next = *name++;
      letter.store(next, relaxed);
      if (next == '\0') break;
    }
  }

  Entry& add(Deed deed) noexcept {
    Entry& entry = entries_[next_++ % length];
    now_ = now_ == 0 ? ticks() : now_ + 1;
    entry.at.store(now_, relaxed);
    entry.deed.store(deed, relaxed);
    return entry;
  }

  std::size_t next_ = 0;
  std::uint64_t now_ = 0;
  std::uint32_t looks_ = 0;
  std::array<Entry, length> entries_;
};

class LaneStatus {
 public:
  static constexpr std::size_t level_count = 16;

  /// Level 0 is outside any task, and each nested task has the next. The deepest tasks share the last.
  struct Level {
    std::atomic<Node*> running{nullptr};
    std::atomic<std::size_t> index{0};
    std::atomic<Node*> awaited{nullptr};  ///< By a wait or a blocking run made at this level.
  };

  /// Says that the thread is in a task of `node`.
  class Running {
   public:
    Running(LaneStatus& status, Node& node) noexcept : status_(status), outer_(status.level_) {
      if (status.level_ != &status.levels.back()) ++status.level_;
      Level& level = *status.level_;
      running_ = level.running.load(relaxed);
      index_ = level.index.load(relaxed);
      awaited_ = level.awaited.load(relaxed);
      level.running.store(&node, std::memory_order_release);
      level.index.store(0, relaxed);
      level.awaited.store(nullptr, relaxed);
      status.note_step();
    }
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() {
      Level& level = *std::exchange(status_.level_, outer_);
      level.running.store(running_, std::memory_order_release);
      level.index.store(index_, relaxed);
      level.awaited.store(awaited_, std::memory_order_release);
    }

   private:
    LaneStatus& status_;
    Level* outer_;
    Node* running_;
    std::size_t index_;
    Node* awaited_;
  };

  /// Holds a value in one of the fields below for the length of a scope.
  template <class Value>
  class Shown {
   public:
    Shown(std::atomic<Value>& field, Value value) noexcept : field_(field), before_(field.load(relaxed)) {
      field.store(value, std::memory_order_release);
    }
    Shown(const Shown&) = delete;
    Shown& operator=(const Shown&) = delete;
    ~Shown() { field_.store(before_, std::memory_order_release); }

   private:
    std::atomic<Value>& field_;
    Value before_;
  };

  [[nodiscard]] Level& innermost() noexcept { return *level_; }
  void note_sleep(Node& awaited) noexcept {
    if (const NodeLock lock{awaited}) journal.note_sleep(&awaited);
  }
  void note_step() noexcept { steps.store(steps.load(relaxed) + 1, relaxed); }

  std::atomic<ThreadId> thread{ThreadId{}};  ///< Empty while no thread has the lane.
  std::atomic<std::uint64_t> steps{0};       ///< Rises as the thread starts on tasks or ends launches.
  std::atomic<std::uint64_t> synced_epoch{no_epoch};
  std::array<Level, level_count> levels;
  Journal journal;

 private:
  Level* level_ = levels.data();
};

}  // namespace weft::detail
