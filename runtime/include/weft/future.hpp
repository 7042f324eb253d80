#pragma once

#include <weft/launch.hpp>
#include <weft/launch_options.hpp>

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

namespace weft {

class TaskSystem;

namespace detail {
/// Throws unless the launch of a Future is done.
void require_value(const Launch& launch);
}  // namespace detail

/// A launch with a value, which `TaskSystem::async` makes. Copies share the value, and it lasts as long as any of them.
template <class T>
class Future : public Launch {
 public:
  Future() noexcept = default;

  /// Never blocks. Rethrows what made the launch fail, and throws `std::logic_error` while it is pending or if the
  /// handle is empty.
  std::add_lvalue_reference_t<T> value() const {
    detail::require_value(*this);
    if constexpr (!std::is_void_v<T>) return **value_;
  }

 private:
  friend class TaskSystem;

  using Room = std::optional<std::conditional_t<std::is_void_v<T>, std::monostate, T>>;

  std::shared_ptr<Room> value_;
};

}  // namespace weft
