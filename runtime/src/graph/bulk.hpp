#pragma once

// How threads share the tasks of one running launch.
//
// The indices are cut into units, and the units into one slice per thread, each on its own cache line. A thread takes
// units from the front of its home slice, which is fixed by its identity so that its data stays in its cache. Then it
// takes from the back of the others. Nobody waits for a thread that has not taken a unit.
//
// Completion has two stages. At first each guest adds what it did to the tally of its home slice, and the opener sums
// the tallies: sixteen lines are read side by side, where sixteen updates of one counter would queue. If the launch
// outlasts the opener's stay, the opener seals the tallies and takes their sum off `remaining`. A guest that finds its
// tally sealed goes to `remaining` too, and whoever brings that to zero ends the launch.
//
// A Bulk is reused, and nothing keeps a late thread from looking at it, so each use has a generation. A Ticket carries
// the generation and the whole geometry. A slice's word says how much was taken and in which generation: an older one
// means untouched, which spares the opener writing the slices, and a newer one means the ticket is stale. The plain
// fields may be read only by a thread that holds a unit, since that keeps the launch from ending.

#include "platform/parker.hpp"
#include "platform/processor.hpp"

#include <weft/detail/closure.hpp>
#include <weft/launch_options.hpp>

#include <algorithm>
#include <atomic>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace weft::detail {

struct Epoch;

/// Names one use of a Bulk. False when the Bulk is closed.
class Ticket {
 public:
  static constexpr std::uint64_t last_generation = (std::uint64_t{1} << 46) - 1;

  constexpr Ticket() noexcept = default;
  constexpr Ticket(std::uint64_t generation, Priority priority, std::uint32_t units) noexcept
      : bits_(generation << 18 | static_cast<std::uint64_t>(priority) << 16 | units) {}

  constexpr explicit operator bool() const noexcept { return bits_ != 0; }
  constexpr bool operator==(const Ticket&) const noexcept = default;
  [[nodiscard]] constexpr std::uint64_t generation() const noexcept { return bits_ >> 18; }
  [[nodiscard]] constexpr Priority priority() const noexcept { return static_cast<Priority>(bits_ >> 16 & 3); }
  [[nodiscard]] constexpr std::uint32_t units() const noexcept { return bits_ & 0xffff; }

 private:
  std::uint64_t bits_ = 0;
};

enum class End : std::uint8_t { front, back };

class Bulk {
 public:
  static constexpr std::size_t max_slices = 256;
  static constexpr std::size_t max_units_per_slice = 128;

  /// The units of one slice in one use.
  class Slice {
   public:
    Slice(std::atomic<std::uint64_t>& word, Ticket ticket, std::uint32_t first, std::uint32_t last) noexcept
        : word_(word), generation_(ticket.generation()), first_(first), size_(last - first) {}

    [[nodiscard]] std::optional<std::uint32_t> take(End end) const noexcept {
      // Relaxed: the ticket published the fields, and the tallies collect the tasks' writes.
      for (std::uint64_t word = word_.load(std::memory_order_relaxed); word >> 16 <= generation_;) {
        const std::uint64_t current = word >> 16 == generation_ ? word : generation_ << 16;
        const std::uint32_t front = current >> 8 & 0xff;
        const std::uint32_t back = current & 0xff;
        if (front + back == size_) break;
        if (word_.compare_exchange_weak(word, current + (end == End::front ? 0x100 : 1), std::memory_order_relaxed)) {
          return first_ + (end == End::front ? front : size_ - 1 - back);
        }
      }
      return std::nullopt;
    }

    [[nodiscard]] bool was_taken_from_front() const noexcept {
      const std::uint64_t word = word_.load(std::memory_order_relaxed);
      return word >> 16 == generation_ && (word >> 8 & 0xff) != 0;
    }

    [[nodiscard]] bool has_units_left() const noexcept {
      const std::uint64_t word = word_.load(std::memory_order_relaxed);
      return word >> 16 < generation_ || (word >> 16 == generation_ && (word >> 8 & 0xff) + (word & 0xff) != size_);
    }

   private:
    std::atomic<std::uint64_t>& word_;
    std::uint64_t generation_;
    std::uint32_t first_;
    std::uint32_t size_;
  };

  Bulk(std::size_t threads, Parker& owner) : words_(std::min(threads, max_slices)), owner_(owner) {}

  [[nodiscard]] std::uint32_t slices(Ticket use) const noexcept {
    return std::min(use.units(), static_cast<std::uint32_t>(words_.size()));
  }
  [[nodiscard]] Slice slice(Ticket use, std::uint32_t index) noexcept {
    const std::uint32_t parts = slices(use);
    return {words_[index].taken, use, index * use.units() / parts, (index + 1) * use.units() / parts};
  }

  /// For a report, by a thread that holds the lock of the Bulk's node.
  [[nodiscard]] bool has_units_left() noexcept {
    const Ticket use = ticket.load();
    for (std::uint32_t index = 0; index < slices(use); ++index) {
      if (slice(use, index).has_units_left()) return true;
    }
    return false;
  }

  /// Owner only: reserves the Bulk. The caller fills in the fields, then stores the returned ticket.
  [[nodiscard]] Ticket begin_use(std::size_t tasks, Priority priority) noexcept {
    const auto units = static_cast<std::uint32_t>(std::min(tasks, words_.size() * max_units_per_slice));
    in_use_.store(true, std::memory_order_relaxed);
    remaining_.store(units, std::memory_order_relaxed);
    return {++generation_, priority, units};
  }
  /// By the thread that ends the launch. Release: pairs with is_free().
  void end_use() noexcept { in_use_.store(false, std::memory_order_release); }
  /// Owner only.
  [[nodiscard]] bool is_free() const noexcept {
    return !in_use_.load(std::memory_order_acquire) && generation_ != Ticket::last_generation;
  }

  /// A guest's report. False if the tally is sealed, and the guest must call `complete`.
  [[nodiscard]] bool add_to_tally(Ticket use, std::uint32_t home, std::uint32_t units) noexcept {
    std::atomic<std::uint64_t>& tally = words_[home].tally;
    prefetch_for_write(&tally);
    for (std::uint64_t word = tally.load(std::memory_order_relaxed); word != empty_tally(use) + sealed;) {
      // Release: pairs with the opener's reads below, which must see the tasks' writes.
      if (tally.compare_exchange_weak(word, empty_tally(use) + count_in(word, use) + units, std::memory_order_release,
                                      std::memory_order_relaxed)) {
        return true;
      }
    }
    return false;
  }
  [[nodiscard]] std::uint32_t sum_tallies(Ticket use) const noexcept {
    std::uint32_t sum = 0;
    for (const Words& slice : std::span(words_).first(slices(use))) {
      sum += count_in(slice.tally.load(std::memory_order_acquire), use);
    }
    return sum;
  }
  [[nodiscard]] std::uint32_t seal_tallies(Ticket use) noexcept {
    std::uint32_t sum = 0;
    for (const Words& slice : std::span(words_).first(slices(use))) prefetch_for_write(&slice.tally);
    for (Words& slice : std::span(words_).first(slices(use))) {
      sum += count_in(slice.tally.exchange(empty_tally(use) + sealed, std::memory_order_acquire), use);
    }
    return sum;
  }

  /// Takes `units` off `remaining`, and says whether they were the last.
  [[nodiscard]] bool complete(std::uint32_t units) noexcept {
    const std::uint32_t left = remaining_.fetch_sub(units, std::memory_order_acq_rel) - units;
    if (left == owner_asleep) owner_.unpark();
    return (left & ~owner_asleep) == 0;
  }
  [[nodiscard]] bool is_complete() const noexcept {
    return (remaining_.load(std::memory_order_acquire) & ~owner_asleep) == 0;
  }
  /// Owner only: the last `complete` will unpark it.
  void wake_owner_when_complete() noexcept { remaining_.fetch_or(owner_asleep, std::memory_order_acq_rel); }

  // One line holds all that a joining thread needs. The owner writes it before the ticket.
  alignas(line_pair) std::atomic<Ticket> ticket{Ticket()};  ///< Cleared by the first to find every slice empty.
  std::atomic<std::uint64_t> epoch_number{0};               ///< Lets a sync decide before it takes a unit.
  RunRange run = nullptr;
  void* closure = nullptr;
  std::size_t count = 0;
  Node* node = nullptr;
  Epoch* epoch = nullptr;
  std::atomic<bool> stop{false};
  bool ended_by_owner = false;  ///< A blocking run.

  alignas(line_pair) std::atomic<Bulk*> next{nullptr};  ///< The owner's next Bulk.
  /// Owner only: the slices that no thread came home to in an earlier use.
  alignas(line_pair) std::bitset<max_slices> deserted;

 private:
  static constexpr std::uint32_t owner_asleep = 1U << 31;

  static constexpr std::uint64_t sealed = 1U << 16;

  struct Words {
    /// generation << 16 | taken from the front << 8 | taken from the back
    alignas(line_pair) std::atomic<std::uint64_t> taken{0};
    /// generation << 17 | sealed | units done
    alignas(line_pair) std::atomic<std::uint64_t> tally{0};
  };

  [[nodiscard]] static std::uint64_t empty_tally(Ticket use) noexcept { return use.generation() << 17; }
  [[nodiscard]] static std::uint32_t count_in(std::uint64_t tally, Ticket use) noexcept {
    return tally >> 17 == use.generation() ? tally & 0xffff : 0;
  }

  std::vector<Words> words_;
  Parker& owner_;
  alignas(line_pair) std::atomic<std::uint32_t> remaining_{0};
  std::atomic<bool> in_use_{false};
  std::uint64_t generation_ = 0;
};

/// A way into a Bulk, which may have gone stale.
struct Opening {
  Bulk* bulk = nullptr;
  Ticket ticket;

  explicit operator bool() const noexcept { return bulk != nullptr; }
  bool operator==(const Opening&) const noexcept = default;
};

/// The Bulks that one thread opens, where every other thread can find them.
class BulkBoard {
 public:
  BulkBoard(std::size_t threads, Parker& owner) noexcept : threads_(threads), owner_(owner) {}
  BulkBoard(const BulkBoard&) = delete;
  BulkBoard& operator=(const BulkBoard&) = delete;
  ~BulkBoard();

  /// Owner only. Allocates only when this thread has more launches under way than ever before.
  [[nodiscard]] Bulk& free_bulk();

  /// The first open Bulk for which `wanted(Opening)` holds.
  template <class Wanted>
  [[nodiscard]] Opening find(Wanted wanted) const {
    const std::atomic<Bulk*>* link = &first_;
    for (std::size_t left = extent_.load(); left != 0; --left) {
      Bulk* bulk = link->load(std::memory_order_acquire);
      if (const Opening opening{bulk, bulk->ticket.load()}; opening.ticket && wanted(opening)) return opening;
      link = &bulk->next;
    }
    return {};
  }

 private:
  std::atomic<Bulk*> first_{nullptr};
  std::atomic<std::size_t> extent_{0};  ///< Bulks from this position on are closed.
  std::size_t threads_;
  Parker& owner_;
};

}  // namespace weft::detail
