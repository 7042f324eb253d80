#pragma once

#include <weft/launch.hpp>

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft {

template <class T>
class Future;

namespace detail {
/// An element of a braced list. It borrows the handle, which spares a reference count's round trip.
struct ListedLaunch {
  ListedLaunch(const Launch& listed) noexcept : launch(&listed) {}
  const Launch* launch;
};
}  // namespace detail

/// The launches that a launch depends on: a braced list, a vector or a span. Up to four need no allocation.
class Dependencies {
 public:
  Dependencies() noexcept = default;
  Dependencies(std::initializer_list<detail::ListedLaunch> launches) {
    for (const detail::ListedLaunch listed : launches) push_back(*listed.launch);
  }
  Dependencies(std::vector<Launch> launches) noexcept : many_(std::move(launches)) {}
  Dependencies(const std::vector<Event>& events) : many_(events.begin(), events.end()) {}
  template <class T>
  Dependencies(const std::vector<Future<T>>& futures) : many_(futures.begin(), futures.end()) {}
  template <std::derived_from<Launch> Handle, std::size_t Extent>
  Dependencies(std::span<Handle, Extent> launches) {
    if (launches.size() > few_.size()) {
      many_.assign(launches.begin(), launches.end());
    } else {
      for (const Launch& launch : launches) push_back(launch);
    }
  }

  /// Adds a launch, and keeps a handle to it.
  void push_back(Launch launch) {
    if (many_.empty() && few_count_ < few_.size()) {
      few_[few_count_++] = std::move(launch);
      return;
    }
    if (many_.empty()) {
      many_.assign(std::make_move_iterator(few_.begin()), std::make_move_iterator(few_.end()));
      few_count_ = 0;
    }
    many_.push_back(std::move(launch));
  }

  [[nodiscard]] const Launch* begin() const noexcept { return many_.empty() ? few_.data() : many_.data(); }
  [[nodiscard]] const Launch* end() const noexcept { return begin() + (many_.empty() ? few_count_ : many_.size()); }

 private:
  friend struct detail::Handles;

  std::array<Launch, 4> few_;
  std::size_t few_count_ = 0;
  std::vector<Launch> many_;
};

/// Which ready launch a free thread takes first. It never overrides a dependency or interrupts a task.
enum class Priority : std::uint8_t { high, normal, low };

/// The memory of a span, a vector or an array, on the host or on a device. It is never read, only compared.
class Region {
 public:
  template <class Range>
    requires requires(const Range& range) { std::span(range); }
  Region(const Range& range) noexcept : bytes_(std::as_bytes(std::span(range))) {}

  /// One object's own bytes.
  template <class Object>
  [[nodiscard]] static Region of(const Object& object) noexcept {
    return std::span(std::addressof(object), 1);
  }
  /// A tile of a matrix: `rows` times `first_row`, each `stride` elements after the one before.
  template <class Range>
    requires requires(const Range& range) { std::span(range); }
  [[nodiscard]] static Region strided(const Range& first_row, std::size_t rows, std::size_t stride) noexcept {
    Region tile(first_row);
    tile.rows_ = rows;
    tile.stride_ = stride * sizeof(*std::span(first_row).data());
    return tile;
  }

  /// Of the first row, if it is strided.
  [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return bytes_; }

 private:
  friend struct detail::Handles;

  std::span<const std::byte> bytes_;
  std::size_t rows_ = 1;
  std::size_t stride_ = 0;
};

struct LaunchOptions {
  /// Shown in errors and in the log.
  std::string name{};
  /// Finished, repeated and empty handles are fine; one from another TaskSystem is `std::invalid_argument`.
  Dependencies after{};
  Priority priority = Priority::normal;
  /// What the launch's tasks read and write. Writing covers reading. In a flow they order the launch, and elsewhere
  /// they serve only `Options::check_deps`.
  std::vector<Region> reads{};
  std::vector<Region> writes{};
  /// Cancels it with `TimedOut` if it has not ended this long after the call. It then waits for its started tasks only.
  /// No stall is reported while all waits behind events that have one, however long: give `hours::max()` for none.
  std::optional<std::chrono::duration<double>> timeout{};
};

namespace detail {
/// The default options of the quickest calls, where making and destroying a temporary would be much of the cost.
extern const LaunchOptions no_options;
}  // namespace detail

}  // namespace weft
