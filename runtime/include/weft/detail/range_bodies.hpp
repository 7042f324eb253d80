#pragma once

// Turns a body that takes ranges into one that takes the index of a task.

#include <weft/detail/closure.hpp>
#include <weft/ranges.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// These fill in the sizes that the caller left open. Too many tiles to count are `std::length_error`.
[[nodiscard]] Blocks with_grain(Blocks blocks, std::size_t threads) noexcept;
[[nodiscard]] Tiles with_sides(Tiles tiles, std::size_t threads);

/// The split of a reduction, which depends on nothing but its blocks. A task folds one of `groups`, whose indices are
/// the parts of `blocks`.
struct Reduction {
  explicit Reduction(Blocks asked) noexcept;

  Blocks blocks;
  Blocks groups;
};

/// An `optional` for a value that needs no destructor, and so no flag. Clearing the flags would take each cache line
/// from the core that is about to write it.
template <class T>
union Uninitialised {
  Uninitialised() noexcept {}  // NOLINT(modernize-use-equals-default): that would be deleted for some T.

  void emplace(T&& source) { std::construct_at(std::addressof(value), std::move(source)); }
  [[nodiscard]] T& operator*() noexcept { return value; }

  T value;
};

/// They begin on a cache line, so that threads with equal shares of them seldom write the same.
template <class T>
struct PartialSums {
  using Sum = std::conditional_t<std::is_trivially_destructible_v<T>, Uninitialised<T>, std::optional<T>>;
  static constexpr std::size_t line = 64;

  explicit PartialSums(std::size_t count) : room(std::make_unique_for_overwrite<Sum[]>(count + line / sizeof(Sum))) {}

  std::unique_ptr<Sum[]> room;
  Sum* first = room.get() + -reinterpret_cast<std::uintptr_t>(room.get()) % line / sizeof(Sum);
};

/// `Body` is a reference where the body is borrowed.
template <class Body>
struct BlockBody {
  Body body;
  Blocks blocks;
  bool merges;  ///< The caller set no grain, so neighbouring blocks may come as one range.

  void operator()(std::size_t part) { static_cast<void>(body(blocks.indices(part, part + 1))); }

  [[nodiscard]] bool run_merged(std::size_t first, std::size_t last, const IndexWatch* watch) {
    // A long watched batch is a whole loop under `serial`, which must notice a stop.
    constexpr std::size_t most_while_watched = 16;
    if (!merges || (watch != nullptr && last - first > most_while_watched)) return false;
    static_cast<void>(body(blocks.indices(first, last)));
    return true;
  }
};

template <class Body>
inline constexpr bool merges_tasks<BlockBody<Body>> = true;

template <class Body>
struct TileBody {
  Body body;
  Tiles tiles;
  std::size_t across = tiles.columns.parts();

  [[nodiscard]] std::size_t count() const noexcept { return tiles.rows.parts() * across; }

  void operator()(std::size_t tile) {
    const std::size_t y = tile / across;
    const std::size_t x = tile % across;
    static_cast<void>(body(tiles.rows.indices(y, y + 1), tiles.columns.indices(x, x + 1)));
  }
};

}  // namespace weft::detail
