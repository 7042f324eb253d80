#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <limits>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail {

class Log;

/// One exception, shared by the launch it came from and all that are skipped because of it.
struct Failure {
  static constexpr std::uint64_t unlisted = std::numeric_limits<std::uint64_t>::max();
  /// Listed, but no sync covers it: an event that has no dependents.
  static constexpr std::uint64_t uncovered = unlisted - 1;

  std::exception_ptr error;
  std::string origin;
  bool is_device_fault = false;  ///< GPU launches that it reaches count as failed, not skipped.
  std::atomic<std::uint32_t> references{1};
  std::atomic<bool> reported{false};
  std::atomic<std::uint64_t> epoch{
      unlisted};  ///< The earliest epoch that it ended a launch of. Under the ledger's mutex.
};

inline void retain(Failure& failure) noexcept { failure.references.fetch_add(1, std::memory_order_relaxed); }

inline void release(Failure& failure) noexcept {
  if (failure.references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete &failure;
}

/// A counted reference. Not a `shared_ptr`, because a node has room for one word only.
class FailureRef {
 public:
  FailureRef() noexcept = default;
  FailureRef(std::exception_ptr error, std::string origin)
      : failure_(new Failure{.error = std::move(error), .origin = std::move(origin)}) {}
  explicit FailureRef(Failure* failure) noexcept : failure_(failure) {
    if (failure_ != nullptr) retain(*failure_);
  }
  FailureRef(const FailureRef& other) noexcept : FailureRef(other.failure_) {}
  FailureRef(FailureRef&& other) noexcept : failure_(std::exchange(other.failure_, nullptr)) {}
  FailureRef& operator=(FailureRef other) noexcept {
    std::swap(failure_, other.failure_);
    return *this;
  }
  ~FailureRef() {
    if (failure_ != nullptr) release(*failure_);
  }

  explicit operator bool() const noexcept { return failure_ != nullptr; }
  Failure* operator->() const noexcept { return failure_; }
  Failure& operator*() const noexcept { return *failure_; }

 private:
  Failure* failure_ = nullptr;
};

/// The failures that no wait has reported, for `sync` to throw or the log to show.
class FailureLedger {
 public:
  /// A sync in progress.
  class Audit {
   public:
    explicit Audit(FailureLedger& ledger);
    Audit(const Audit&) = delete;
    Audit& operator=(const Audit&) = delete;
    ~Audit();

    /// Clears the failures of epochs up to `epoch`. The first goes to every sync in progress, the others to the log.
    /// Returns the one that this sync must throw, if any.
    [[nodiscard]] FailureRef conclude(std::uint64_t epoch);

   private:
    FailureLedger& ledger_;
    FailureRef verdict_;
  };

  explicit FailureLedger(const Log& log) : log_(log) {}

  /// Notes that `failure` is ending a launch of `epoch`.
  void record(Failure& failure, std::uint64_t epoch);
  void log_unreported();

 private:
  std::vector<FailureRef> take_superseded();
  void log_lost(const std::vector<FailureRef>& failures) const;

  const Log& log_;
  std::mutex mutex_;
  std::vector<FailureRef> failures_;
  std::vector<Audit*> audits_;
  std::size_t prune_at_ = 0;
};

}  // namespace weft::detail
