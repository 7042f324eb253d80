#pragma once

// Which earlier accesses to memory a new one conflicts with. Flows get their edges from it, and the dependency check
// the pairs that must be ordered. access_line.hpp says what `Order` is.
//
// Contiguous regions lie on one line of addresses. Strided ones lie in a plane for each stride, where an address has
// the row `address / stride` and the column `address % stride`. There a tile is a rectangle, or two if its columns
// wrap, and so costs no more for having many rows. A plane is cut into bands of rows, each with a line of columns.
//
// An access is recorded in one of these, and looks for conflicts in all. In a plane it takes a step for each band that
// it crosses, unless it repeats the last wide read. Where tiles of different strides overlap, or a tile and many
// contiguous regions, it goes row by row.
//
// After an exception from `record` or `forget`, a map can only be destroyed.

#include "graph/access_line.hpp"
#include "graph/node.hpp"

#include <weft/detail/as_one.hpp>

#include <map>

namespace weft::detail {

[[nodiscard]] inline Interval first_row(const Region& region) noexcept {
  const auto begin = reinterpret_cast<std::uintptr_t>(region.bytes().data());
  return {begin, begin + region.bytes().size()};
}

/// A Region in numbers. Its rows, if it has several, have gaps between them.
struct Shape {
  explicit Shape(const Region& region) noexcept
      : begin(first_row(region).begin),
        width(region.bytes().size()),
        rows(width != 0 ? Handles::rows(region) : 0),
        stride(Handles::stride(region)) {
    if (rows < 2 || stride > width) return;
    width = hull().end - begin;
    rows = 1;
  }

  [[nodiscard]] Interval row(std::size_t index) const noexcept {
    return {begin + index * stride, begin + index * stride + width};
  }
  [[nodiscard]] Interval hull() const noexcept { return {begin, row(rows - 1).end}; }
  /// The first row that ends after `address`, or `rows`.
  [[nodiscard]] std::size_t row_reaching(std::uintptr_t address) const noexcept {
    if (address < begin + width) return 0;
    return rows == 1 ? 1 : std::min((address - begin - width) / stride + 1, rows);
  }
  /// The first stretch that it shares with `other`. Empty if there is none.
  [[nodiscard]] Interval overlap(const Shape& other) const noexcept {
    for (std::size_t index = 0; index < rows; ++index) {
      const Interval own = row(index);
      const std::size_t reaching = other.rows != 0 ? other.row_reaching(own.begin) : 0;
      if (reaching == other.rows) break;
      const Interval theirs = other.row(reaching);
      if (theirs.begin < own.end) return {std::max(own.begin, theirs.begin), std::min(own.end, theirs.end)};
    }
    return {};
  }
  bool operator==(const Shape&) const = default;

  std::uintptr_t begin;
  std::size_t width;
  std::size_t rows;
  std::size_t stride;
};

template <class Order>
class AccessMap {
 public:
  using Token = Order::Token;
  using Tokens = std::vector<Token>;

  AccessMap(Order& order, BlockPool::Reserve& reserve) : order_(order), memory_(reserve) {}
  AccessMap(const AccessMap&) = delete;
  AccessMap& operator=(const AccessMap&) = delete;
  ~AccessMap() { store_.is_closing = true; }

  /// Sets `found` to what an access of this footprint must come after, each once.
  void find_conflicts(Footprint footprint, Tokens& found) {
    found.clear();
    for (const Region& region : footprint.reads) add_conflicts(region, false, found);
    for (const Region& region : footprint.writes) add_conflicts(region, true, found);
    if (may_have_repeats(found)) drop_repeats(found);
  }

  void record(Footprint footprint, Token token) {
    for (const Region& region : footprint.reads) add(region, false, token);
    for (const Region& region : footprint.writes) add(region, true, token);
    if (size() > sweep_at_) sweep();
  }

  void forget(const Region& region) { add(region, true, {}); }

  /// Some may come twice, and some be zero.
  void for_each_token(const auto& visit) {
    line_.for_each_token(visit);
    for (auto& [stride, plane] : planes_) {
      for (auto& [row, band] : plane) band.columns.for_each_token(visit);
    }
    if (last_wide_read_) visit(last_wide_read_->second);
  }

  [[nodiscard]] BlockPool& memory() noexcept { return memory_; }
  /// How many stretches it has.
  [[nodiscard]] std::size_t size() const noexcept { return store_.stretches; }

 private:
  using Line = AccessLine<Order>;

  struct Band {
    std::uintptr_t end;
    Line columns;
  };
  /// By first row. Rows in no band are blank.
  using Plane = std::map<std::uintptr_t, Band>;

  struct Rectangle {
    Interval rows;
    Interval columns;
  };

  /// For a strided shape, in its own plane.
  template <class Visit>
  static void for_each_rectangle(const Shape& shape, Visit visit) {
    const std::uintptr_t row = shape.begin / shape.stride;
    const std::uintptr_t column = shape.begin % shape.stride;
    const std::uintptr_t end = column + shape.width;
    visit(Rectangle{{row, row + shape.rows}, {column, std::min(end, shape.stride)}});
    if (end > shape.stride) visit(Rectangle{{row + 1, row + 1 + shape.rows}, {0, end - shape.stride}});
  }

  /// For a range, in any plane: the end of one row, whole rows, and the beginning of one.
  template <class Visit>
  static void for_each_rectangle(Interval range, std::size_t stride, Visit visit) {
    while (range.begin < range.end) {
      const std::uintptr_t row = range.begin / stride;
      const std::uintptr_t column = range.begin % stride;
      const std::size_t width = std::min(stride - column, range.end - range.begin);
      const std::size_t rows = width == stride ? (range.end - range.begin) / stride : 1;
      visit(Rectangle{{row, row + rows}, {column, column + width}});
      range.begin += rows * width;
    }
  }

  /// The first band that ends after `row`.
  [[nodiscard]] static Plane::iterator band_reaching(Plane& plane, std::uintptr_t row) {
    const auto next = plane.upper_bound(row);
    return next != plane.begin() && std::prev(next)->second.end > row ? std::prev(next) : next;
  }

  static void add_conflicts(Plane& plane, Rectangle area, bool writes, Tokens& found) {
    for (auto band = band_reaching(plane, area.rows.begin); band != plane.end() && band->first < area.rows.end;
         ++band) {
      band->second.columns.add_conflicts(area.columns, writes, found);
    }
  }

  /// Most lists are short and have none, which is quicker to see than to sort them.
  [[nodiscard]] static bool may_have_repeats(const Tokens& tokens) noexcept {
    if (tokens.size() > tuning::most_in_summary) return true;
    for (auto one = tokens.begin(); one != tokens.end(); ++one) {
      for (auto other = tokens.begin(); other != one; ++other) {
        if (*one == *other) return true;
      }
    }
    return false;
  }
  [[gnu::noinline]] static void drop_repeats(Tokens& tokens) {
    std::ranges::sort(tokens);
    tokens.erase(std::ranges::unique(tokens).begin(), tokens.end());
  }

  /// Whether the line alone has a say in it.
  [[nodiscard]] bool is_plain(const Region& region) const noexcept {
    return Handles::rows(region) == 1 && !region.bytes().empty() && planes_.empty();
  }

  void add_conflicts(const Region& region, bool writes, Tokens& found) {
    if (!is_plain(region)) [[unlikely]] {
      return add_conflicts_anywhere(Shape(region), writes, found);
    }
    line_.add_conflicts(first_row(region), writes, found);
  }

  [[gnu::noinline]] void add_conflicts_anywhere(Shape shape, bool writes, Tokens& found) {
    for (std::size_t row = 0; row < shape.rows && !line_.empty();) {
      line_.add_conflicts(shape.row(row), writes, found);
      if (shape.rows == 1) break;
      row = std::max(row + 1, shape.row_reaching(line_.end_of_stretch(shape.row(row).end - 1)));
    }
    if (planes_.empty()) return;
    if (!writes && last_wide_read_ && last_wide_read_->first == shape) return found.push_back(last_wide_read_->second);
    const std::size_t before = found.size();
    add_conflicts_in_planes(shape, writes, found);
    if (writes || found.size() - before <= tuning::most_unjoined) return;
    last_wide_read_.emplace(shape, order_.join(std::span(found).subspan(before)));
    found.resize(before);
    found.push_back(last_wide_read_->second);
  }

  void add_conflicts_in_planes(const Shape& shape, bool writes, Tokens& found) {
    for (auto& [stride, plane] : planes_) {
      const auto visit = [&](Rectangle area) { add_conflicts(plane, area, writes, found); };
      if (shape.rows > 1 && shape.stride == stride) {
        for_each_rectangle(shape, visit);
        continue;
      }
      for (std::size_t row = 0; row < shape.rows;) {
        const auto band = band_reaching(plane, shape.row(row).begin / stride);
        if (band == plane.end()) break;
        for_each_rectangle(shape.row(row), stride, visit);
        row = std::max(row + 1, shape.row_reaching(band->first * stride));
      }
    }
  }

  static void cut(Plane& plane, std::uintptr_t row) {
    const auto band = band_reaching(plane, row);
    if (band == plane.end() || band->first >= row) return;
    plane.emplace_hint(std::next(band), row, band->second);
    band->second.end = row;
  }

  void add(Plane& plane, Rectangle area, bool writes, Token token) {
    auto band = plane.find(area.rows.begin);
    if (band == plane.end() || band->second.end != area.rows.end) {
      cut(plane, area.rows.begin);
      cut(plane, area.rows.end);
      band = plane.lower_bound(area.rows.begin);
    }
    for (std::uintptr_t row = area.rows.begin; row < area.rows.end; row = (band++)->second.end) {
      if (band == plane.end() || band->first != row) {
        const std::uintptr_t end = band != plane.end() ? std::min(band->first, area.rows.end) : area.rows.end;
        band = plane.emplace_hint(band, row, Band{end, Line(order_, store_)});
      }
      if (writes) last_wide_read_.reset();
      Line& columns = band->second.columns;
      writes ? columns.add_write(area.columns, token) : columns.add_read(area.columns, token);
    }
  }

  void erase(Plane& plane, std::size_t stride, Rectangle area) {
    const auto first = band_reaching(plane, area.rows.begin);
    if (first == plane.end() || first->first >= area.rows.end) return;
    last_wide_read_.reset();
    if (area.columns.end - area.columns.begin != stride) return add(plane, area, true, {});
    cut(plane, area.rows.begin);
    cut(plane, area.rows.end);
    plane.erase(plane.lower_bound(area.rows.begin), plane.lower_bound(area.rows.end));
  }

  void add(const Region& region, bool writes, Token token) {
    if (!is_plain(region)) [[unlikely]] {
      return add_anywhere(Shape(region), writes, token);
    }
    writes ? line_.add_write(first_row(region), token) : line_.add_read(first_row(region), token);
  }

  [[gnu::noinline]] void add_anywhere(Shape shape, bool writes, Token token) {
    if (shape.rows > 1) {
      return for_each_rectangle(shape, [&](Rectangle area) { add(planes_[shape.stride], area, writes, token); });
    }
    if (shape.rows == 0) return;
    if (!writes) return line_.add_read(shape.hull(), token);
    line_.add_write(shape.hull(), token);
    for (auto& [stride, plane] : planes_) {
      for_each_rectangle(shape.hull(), stride, [&](Rectangle area) { erase(plane, stride, area); });
    }
  }

  [[gnu::noinline]] void sweep() {
    line_.sweep();
    for (auto& [stride, plane] : planes_) {
      for (auto& [row, band] : plane) band.columns.sweep();
      std::erase_if(plane, [](const auto& entry) { return entry.second.columns.empty(); });
    }
    std::erase_if(planes_, [](const auto& entry) { return entry.second.empty(); });
    sweep_at_ = 2 * size() + tuning::fewest_swept;
  }

  Order& order_;
  BlockPool memory_;
  LineStore store_{memory_};
  std::size_t sweep_at_ = tuning::fewest_swept;
  Line line_{order_, store_};
  std::map<std::size_t, Plane> planes_;                    ///< By stride.
  std::optional<std::pair<Shape, Token>> last_wide_read_;  ///< With its writers in the planes, until one is written.
};

}  // namespace weft::detail
