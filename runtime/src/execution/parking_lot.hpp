#pragma once

// The one sleep and wake protocol. tests/runtime/models/sleep_wake.pml checks it.
//
// A thread is busy, spinning, searching or asleep. A searcher is a spinner that takes any work and is counted, and so
// answers for new work: while there is one, nobody need be woken. Spinners become searchers only while someone sleeps
// and too few search. So a pool that is wide awake never writes the shared word, and a team that is awake beside
// sleepers does not queue for it at each loop's start.
//
//   A producer        publishes its work, then reads the counts, and wakes a sleeper if nobody searches.
//   A thread that     counts itself asleep (and no longer searching), and parks. If that leaves no searcher, it
//     gives up        first looks for work once more, and stays awake if there is any.
//   A searcher that   stops counting as one, then looks for more work, and if there is any acts as its producer.
//     finds work
//   A woken thread    is a searcher from the moment that its waker takes it off the list.
//
// Each of these is a write followed by a read, all sequentially consistent. So a producer that saw no sleeper has its
// work seen by whoever sleeps next, and one that saw a searcher has it seen by the last searcher to stop, for either
// reason. No work is left beside a sleeper unless a searcher is on its way.
//
// A thread in `sync` is picky: it takes only the work of some epochs. It never counts as a searcher and never relies on
// one, so it always looks once more, and a producer wakes one that can take the work whoever else is searching. What a
// thread waits for in particular reaches it through its Latch, in the same four steps.
//
// A vacancy is a sleeper with no thread. All are alike, so they are counted and not listed, and one step takes any
// number of them. The thread that is called for one may come late or never. So it is no searcher until it has come, and
// then becomes one, if anyone sleeps, before it looks for work.

#include "graph/group.hpp"
#include "platform/parker.hpp"
#include "platform/settings.hpp"
#include "platform/spinning.hpp"

#include <atomic>
#include <cstdint>

namespace weft::detail {

/// A place in the lot.
class Sleeper {
 public:
  /// The rank of one that is woken only when there is no vacancy, or filling one has brought no searcher.
  static constexpr std::size_t last_resort = SIZE_MAX;

  virtual ~Sleeper() = default;
  /// It has been taken off its list, and no lock is held.
  virtual void wake() noexcept { latch.parker.unpark(); }

  [[nodiscard]] bool takes_anything() const noexcept { return takes == every_epoch; }

  Latch latch;
  // Set before each `enlist`.
  std::uint64_t takes = no_epoch;   ///< The last epoch whose work it would run.
  std::uint64_t awaits = no_epoch;  ///< The epoch that it waits to see drained.
  std::size_t rank = 0;             ///< The lowest is woken first, so that a light load stays on the same few threads.

 private:
  friend class ParkingLot;

  Sleeper* next_ = nullptr;  ///< Under the lock, like the next.
  bool is_listed_ = false;
};

class ThreadSource {
 public:
  virtual ~ThreadSource() = default;
  /// Calls threads for vacancies that have been taken, or gives those back. No lock is held.
  virtual void fill(std::size_t vacancies) noexcept = 0;
};

class ParkingLot {
 public:
  /// `fan_out` is the most searchers that one producer calls for.
  explicit ParkingLot(std::size_t fan_out) noexcept : fan_out_(fan_out) {}

  /// Has producers wake a sleeper for each piece of work, whoever is searching. Before anyone is listed.
  void wake_for_each() noexcept { wakes_for_each_ = true; }
  /// Before the first vacancy is added.
  void fill_from(ThreadSource& source) noexcept { source_ = &source; }

  /// The producer's step, for work that `amount` threads could share.
  void announce(const Group& group, std::size_t amount) noexcept {
    if ((counts_.load() & (all_sleepers | all_picky)) != 0) [[unlikely]] {
      wake_for(group.epoch, amount);
    }
  }
  void announce(std::uint64_t epoch, std::size_t amount) noexcept {
    if ((counts_.load() & (all_sleepers | all_picky)) != 0) wake_for(epoch, amount);
  }

  [[nodiscard]] bool has_sleepers() const noexcept { return (counts_.load() & all_sleepers) != 0; }
  /// Whether someone sleeps while fewer than `wanted` search.
  [[nodiscard]] bool needs_searchers(std::size_t wanted) const noexcept {
    const std::uint64_t counts = counts_.load();
    return (counts & all_sleepers) != 0 && counts / one_searcher < std::min(wanted, fan_out_);
  }
  void wake_searchers(std::size_t wanted) noexcept;
  /// Wakes a few, whoever is searching, if more than `spare` sleep. Says whether that was so.
  bool wake_beyond(std::size_t spare) noexcept;
  /// Fills all vacancies but `spare`, up to `most`. Says whether there were any.
  bool fill_vacancies(std::size_t spare, std::size_t most = SIZE_MAX) noexcept;

  void begin_search() noexcept { counts_.fetch_add(one_searcher); }
  void end_search() noexcept { counts_.fetch_sub(one_searcher); }

  /// Counts a thread as asleep. One that takes no published work needs only its Latch, and is not listed.
  void enlist(Sleeper& sleeper, bool was_searching) noexcept;
  void add_vacancies(std::size_t count) noexcept { counts_.fetch_add(count * (one_sleeper + one_vacancy)); }
  /// Afterwards, like after being woken, one that takes anything is a searcher.
  void delist(Sleeper& sleeper) noexcept;
  /// Takes back one that takes anything and has no thread. False if it is being woken.
  [[nodiscard]] bool withdraw(Sleeper& sleeper) noexcept;

  /// Wakes those that await an epoch up to `drained`.
  void wake_syncs(std::uint64_t drained) noexcept;
  void wake_all() noexcept;

 private:
  static constexpr std::uint64_t one_sleeper = 1;
  static constexpr std::uint64_t one_picky = std::uint64_t{1} << 17;
  static constexpr std::uint64_t one_vacancy = std::uint64_t{1} << 34;
  static constexpr std::uint64_t one_searcher = std::uint64_t{1} << 47;
  static_assert(max_threads < one_searcher / one_vacancy);
  static constexpr std::uint64_t all_sleepers = one_picky - one_sleeper;
  static constexpr std::uint64_t all_picky = one_vacancy - one_picky;

  [[nodiscard]] static std::size_t vacancies_in(std::uint64_t counts) noexcept {
    return counts % one_searcher / one_vacancy;
  }
  void wake_one() noexcept;
  void wake_for(std::uint64_t epoch, std::size_t amount) noexcept;
  template <class Wanted>
  bool wake_first(Sleeper*& list, Wanted wanted) noexcept;
  template <class Wanted>
  Sleeper* take_first(Sleeper*& list, Wanted wanted) noexcept;

  alignas(line_pair) std::atomic<std::uint64_t> counts_{0};
  std::atomic<std::uint64_t> picky_limit_{no_epoch};  ///< No picky sleeper takes a later epoch. Written under the lock.
  std::atomic<std::size_t> syncs_{0};                 ///< Listed sleepers that await an epoch. Likewise.
  const std::size_t fan_out_;
  bool wakes_for_each_ = false;
  ThreadSource* source_ = nullptr;
  alignas(line_pair) SpinLock lock_;
  Sleeper* sleepers_ = nullptr;  ///< By rank.
  Sleeper* picky_ = nullptr;
};

}  // namespace weft::detail
