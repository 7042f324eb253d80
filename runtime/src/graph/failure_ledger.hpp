#pragma once

#include "graph/failure.hpp"
#include "graph/node.hpp"

#include <array>
#include <mutex>
#include <vector>

namespace weft::detail {

class Log;

/// Makes failures, and keeps those that no wait has reported, for `sync` to throw or the log to show. Nothing here
/// fails for want of memory: it loses a failure's text first, and its exception only when the spares have run out.
class FailureLedger {
 public:
  /// A sync in progress.
  class Audit {
   public:
    explicit Audit(FailureLedger& ledger) noexcept;
    Audit(const Audit&) = delete;
    Audit& operator=(const Audit&) = delete;
    ~Audit();

    /// Clears the failures of epochs up to `epoch`. The first goes to every sync in progress, the others to the log.
    /// Returns the one that this sync must throw, if any.
    [[nodiscard]] FailureRef conclude(std::uint64_t epoch) noexcept;

   private:
    FailureLedger& ledger_;
    FailureRef verdict_;
    Audit* next_ = nullptr;
  };

  explicit FailureLedger(const Log& log);

  /// `origin` must not end meanwhile, and may be null.
  [[nodiscard]] FailureRef make(std::exception_ptr error, const Node* origin) noexcept;
  /// Whether that is the one failure that stands for many, and so must not be changed.
  [[nodiscard]] bool is_shared(const Failure& failure) const noexcept { return &failure == &*out_of_memory_; }
  /// A `Cancelled` whose message has the description of `origin` between `before` and `after`.
  [[nodiscard]] FailureRef make_cancelled(const char* before, const Node& origin, const char* after) noexcept;

  /// Notes that `failure` is ending a launch of `epoch`.
  void record(Failure& failure, std::uint64_t epoch) noexcept;
  /// Notes that the user has been shown a failure, which the caller keeps alive, and lets go of it.
  void report(Failure& failure) noexcept;
  void log_unreported() noexcept;
  /// Logs those of a list, linked through `next`, that no wait has reported.
  void log_lost(const Failure* first, Failure* Failure::* next = &Failure::next_listed) const noexcept;
  /// Describes the earliest few that no wait has reported so far.
  [[nodiscard]] std::vector<std::string> describe_unreported(std::size_t most);

 private:
  /// Failures in order, linked through themselves. It has a reference to each.
  class List {
   public:
    List() noexcept = default;
    List(const List&) = delete;
    List& operator=(const List&) = delete;
    ~List();

    void push_back(Failure& failure) noexcept;
    void erase(Failure& failure) noexcept;
    /// Moves those that `leaves` picks to the end of `other`, which the caller destroys outside its lock, since an
    /// exception's destructor is the user's code.
    template <class Leaves>
    void move_if(List& other, Leaves leaves) noexcept;

    Failure* first = nullptr;
    std::size_t size = 0;

   private:
    Failure** end_ = &first;
  };

  [[nodiscard]] FailureRef take_spare() noexcept;
  void refill_spares();
  void move_superseded(List& superseded) noexcept;

  const Log& log_;
  std::mutex mutex_;
  List listed_;
  Audit* audits_ = nullptr;
  std::size_t prune_at_ = 0;
  std::array<FailureRef, 8> spares_;
  const FailureRef out_of_memory_ = FailureRef::blank();   ///< Stands for all that come after the spares. Never listed.
  std::uint64_t out_of_memory_epoch_ = Failure::unlisted;  ///< The earliest that it has ended a launch of since a sync.
  Racy<bool> lacks_spares_;
  const std::exception_ptr nameless_cancel_;
};

}  // namespace weft::detail
