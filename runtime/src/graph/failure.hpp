#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <limits>
#include <string>
#include <utility>

namespace weft::detail {

/// One exception, shared by the launch it came from and all that are skipped because of it.
struct Failure {
  static constexpr std::uint64_t unlisted = std::numeric_limits<std::uint64_t>::max();
  /// Listed, but no sync covers it: an event that has no dependents.
  static constexpr std::uint64_t uncovered = unlisted - 1;
  static constexpr std::uint64_t homeless = 0;
  static constexpr std::uint64_t in_no_group = std::numeric_limits<std::uint64_t>::max();
  /// What the reference counts as that a thread has while it ends a launch with this failure.
  static constexpr std::uint64_t being_ended = std::uint64_t{1} << 40;

  std::exception_ptr error;
  std::string origin;            ///< Empty if there was no memory for it.
  bool is_device_fault = false;  ///< GPU launches that it reaches count as failed, not skipped.
  std::atomic<std::uint64_t> references{1};
  std::atomic<bool> reported{false};
  std::atomic<bool> has_skipped_a_send{false};  ///< That is logged once.
  /// The earliest epoch that it ended a launch of. Written under the ledger's mutex, like the next two.
  std::atomic<std::uint64_t> epoch{unlisted};
  Failure* next_listed = nullptr;
  Failure** link = nullptr;                   ///< What points to it, while it is in the ledger's own list.
  std::atomic<std::uint64_t> home{homeless};  ///< The id of the group that it first ended a launch of.
  Failure* next_in_group = nullptr;           ///< In that group's list.
};

inline void retain(Failure& failure) noexcept { failure.references.fetch_add(1, std::memory_order_relaxed); }

inline void release(Failure& failure, std::uint64_t count = 1) noexcept {
  if (failure.references.fetch_sub(count, std::memory_order_acq_rel) == count) delete &failure;
}

/// A counted reference. Not a `shared_ptr`, because a node has room for one word only.
class FailureRef {
 public:
  FailureRef() noexcept = default;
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

  /// Takes over one reference.
  [[nodiscard]] static FailureRef adopt(Failure& failure) noexcept {
    FailureRef made;
    made.failure_ = &failure;
    return made;
  }
  [[nodiscard]] static FailureRef blank() { return adopt(*new Failure); }

  [[nodiscard]] Failure* get() const noexcept { return failure_; }
  explicit operator bool() const noexcept { return failure_ != nullptr; }
  Failure* operator->() const noexcept { return failure_; }
  Failure& operator*() const noexcept { return *failure_; }

 private:
  Failure* failure_ = nullptr;
};

}  // namespace weft::detail
