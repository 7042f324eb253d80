#pragma once

#include <weft/detail/closure.hpp>
#include <weft/detail/source_location.hpp>

#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace weft::detail {

class Core;
struct Frame;

// The short way through a join inside a task, on which the caller calls its own parts directly.

/// Offers all of a loop's `count` tasks but the first to other threads. Null, with nothing done, if the join must take
/// the long way.
[[nodiscard]] Frame* try_fork(Core& core, RunRange run, void* closure, std::size_t count,
                              std::source_location where) noexcept;
/// Takes the next task back. False once the rest were stolen, or one has failed.
[[nodiscard]] bool take_back(Frame& fork) noexcept;
/// Notes the exception that is being handled, and drops the tasks that are left.
void fail_fork(Frame& fork) noexcept;
/// Waits for the stolen tasks, and rethrows the first failure.
void finish_fork(Frame& fork);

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

  /// Says whether it ran the parts.
  [[nodiscard]] bool try_run(Core& core, std::source_location where) {
    Frame* fork = try_fork(core, &run_range<Join>, this, count, where);
    if (fork == nullptr) return false;
    try {
      call_from<0>(*fork);
    } catch (...) {
      fail_fork(*fork);
    }
    finish_fork(*fork);
    return true;
  }

  /// Once every part has returned.
  [[nodiscard]] std::tuple<JoinResult<Parts>...> take_results() {
    return std::apply([](auto&... results) { return std::tuple<JoinResult<Parts>...>(take(results)...); }, results_);
  }

 private:
  template <class Part>
  using Room =
      std::conditional_t<std::is_void_v<std::invoke_result_t<Part&>>, std::monostate, std::optional<JoinResult<Part>>>;

  template <std::size_t Index>
  void call_from(Frame& fork) {
    call<Index>();
    if constexpr (Index + 1 < count) {
      if (take_back(fork)) call_from<Index + 1>(fork);
    }
  }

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
