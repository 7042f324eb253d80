#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <memory>
#include <string_view>
#include <utility>

// X11 defines this.
#pragma push_macro("Status")
#undef Status

namespace weft {

namespace detail {
class Core;
struct Handles;
struct Node;
void retain(Node& node) noexcept;
void release(Node& node) noexcept;
}  // namespace detail

enum class Status : std::uint8_t {
  pending,    ///< Not ended yet.
  done,       ///< Every task ran.
  failed,     ///< A task threw, the device reported an error, or the event was failed.
  skipped,    ///< Something it depends on failed or was cancelled.
  cancelled,  ///< TaskSystem::cancel or a timeout reached it before it ended.
};

[[nodiscard]] std::string_view to_string(Status status) noexcept;

/// A shared handle to a launch. Dropping it does not affect the work, and it may outlive its TaskSystem.
class Launch {
 public:
  /// An empty handle, which counts as done.
  Launch() noexcept = default;
  Launch(const Launch& other) noexcept : node_(other.node_) {
    if (node_ != nullptr) detail::retain(*node_);
  }
  Launch(Launch&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  Launch& operator=(Launch other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Launch() {
    if (node_ != nullptr) detail::release(*node_);
  }

  /// Never blocks. A caller that sees anything but `pending` also sees the launch's writes.
  [[nodiscard]] Status status() const noexcept;
  /// What a wait would throw. Null while it is pending, and if it is done. Asking does not count as a report.
  [[nodiscard]] std::exception_ptr error() const noexcept;

 private:
  friend struct detail::Handles;

  detail::Node* node_ = nullptr;
};

/// A launch with no tasks that any thread ends by hand. Only the first `set` or `fail` counts. On an empty handle
/// both throw `std::logic_error`.
class Event : public Launch {
 public:
  Event() noexcept = default;

  /// Ends the event and releases its dependents. Never blocks and never runs a task.
  void set() const;
  /// Ends the event as failed: its dependents are skipped, and waits on them rethrow `error`.
  void fail(std::exception_ptr error) const;
  template <std::derived_from<std::exception> Error>
  void fail(Error error) const {
    fail(std::make_exception_ptr(std::move(error)));
  }

 private:
  friend struct detail::Handles;

  std::shared_ptr<detail::Core> core_;
};

}  // namespace weft

#pragma pop_macro("Status")
