#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace weft::detail {

template <class Part>
concept Joinable = std::is_invocable_v<Part&>;

template <class Part, class Result = std::invoke_result_t<Part&>>
using JoinResult = std::conditional_t<std::is_void_v<Result>, std::monostate, std::decay_t<Result>>;

/// The parts of a join as the body of a loop, with room for what they return.
template <class... Parts>
class Join {
 public:
  static constexpr std::size_t count = sizeof...(Parts);

  explicit Join(Parts&... parts) noexcept : parts_(parts...) {}

  template <std::size_t Index>
  void call() {
    auto& part = std::get<Index>(parts_);
    if constexpr (std::is_void_v<decltype(part())>) {
      part();
    } else {
      std::get<Index>(results_).emplace(part());
    }
  }

  void operator()(std::size_t index) { call_one(index, std::index_sequence_for<Parts...>()); }

  /// Once every part has returned.
  [[nodiscard]] std::tuple<JoinResult<Parts>...> take_results() {
    return std::apply([](auto&... results) { return std::tuple<JoinResult<Parts>...>(take(results)...); }, results_);
  }

 private:
  template <class Part>
  using Room =
      std::conditional_t<std::is_void_v<std::invoke_result_t<Part&>>, std::monostate, std::optional<JoinResult<Part>>>;

  template <std::size_t... Index>
  void call_one(std::size_t index, std::index_sequence<Index...> /*all*/) {
    ((index == Index ? call<Index>() : void()), ...);
  }

  static std::monostate take(std::monostate& nothing) noexcept { return nothing; }
  template <class Result>
  static Result&& take(std::optional<Result>& result) noexcept {
    return std::move(*result);
  }

  std::tuple<Parts&...> parts_;
  std::tuple<Room<Parts>...> results_;
};

}  // namespace weft::detail
