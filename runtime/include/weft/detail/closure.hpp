#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// Has a batch end at the first index after `stop` is set, and leave the index that it is at where a report finds it.
struct IndexWatch {
  const std::atomic<bool>& stop;
  std::atomic<std::size_t>& index;
};

/// Calls a closure for each index of [first, last). With no `watch` it is a plain loop, which can be vectorised.
using RunRange = void (*)(void* closure, std::size_t first, std::size_t last, const IndexWatch* watch);

/// What the compiled core needs to know about a closure's type.
struct ClosureType {
  RunRange run;
  void (*construct)(void* storage, void* source);  ///< Null for a closure that is borrowed, not stored.
  void (*destroy)(void* closure) noexcept;         ///< Null when there is nothing to do.
  std::size_t size;
  std::size_t alignment;
};

/// A closure on its way into the core, still where the caller has it.
struct Closure {
  const ClosureType* type = nullptr;
  void* source = nullptr;
};

/// A body may know a better way to run neighbouring tasks than one by one.
template <class Body>
inline constexpr bool merges_tasks = false;

template <class Body>
void run_range(void* closure, std::size_t first, std::size_t last, const IndexWatch* watch) {
  Body& body = *static_cast<Body*>(closure);
  if constexpr (merges_tasks<Body>) {
    if (body.run_merged(first, last, watch)) return;
  }
  if (watch == nullptr) {
    for (std::size_t index = first; index < last; ++index) static_cast<void>(body(std::size_t{index}));
    return;
  }
  const auto [stop, current] = *watch;
  for (std::size_t index = first; index < last && !stop.load(std::memory_order_relaxed); ++index) {
    current.store(index, std::memory_order_relaxed);
    static_cast<void>(body(std::size_t{index}));
  }
}

template <class Source>
void construct_closure(void* storage, void* source) {
  ::new (storage) std::decay_t<Source>(std::forward<Source>(*static_cast<std::remove_reference_t<Source>*>(source)));
}

template <class Body>
void destroy_closure(void* closure) noexcept {
  std::destroy_at(static_cast<Body*>(closure));
}

template <class Source, class Body = std::decay_t<Source>>
inline constexpr ClosureType stored_type{&run_range<Body>, &construct_closure<Source>,
                                         std::is_trivially_destructible_v<Body> ? nullptr : &destroy_closure<Body>,
                                         sizeof(Body), alignof(Body)};

template <class Body>
inline constexpr ClosureType borrowed_type{&run_range<Body>, nullptr, nullptr, 0, 1};

template <class Body>
void* erased_address(Body& body) noexcept {
  return static_cast<void*>(const_cast<std::remove_const_t<Body>*>(std::addressof(body)));
}

/// A closure that the core moves or copies into the launch, as `Source` says.
template <class Source>
Closure stored(std::remove_reference_t<Source>& body) noexcept {
  return {&stored_type<Source>, erased_address(body)};
}

/// A closure that outlives its launch.
template <class Body>
Closure borrowed(Body& body) noexcept {
  return {&borrowed_type<Body>, erased_address(body)};
}

}  // namespace weft::detail
