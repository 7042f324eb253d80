#include "render/bench/scene_file.hpp"

#include "files/number_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

namespace weft::workloads::render {
namespace {

struct Field {
  std::string_view name;
  std::string_view short_name;
  float Circle::* member;
  double least;
  double most;
};

constexpr double largest = std::numeric_limits<float>::max();
/// Twice white: as far as a tile may stop early, and far below colours that were meant to go up to 255.
constexpr double brightest = 2;

/// In the order of a file with no header. Only the last may be left out.
constexpr std::array fields{
    Field{"x", "x", &Circle::x, -largest, largest},    Field{"y", "y", &Circle::y, -largest, largest},
    Field{"radius", "r", &Circle::radius, 0, largest}, Field{"red", "r", &Circle::red, 0, brightest},
    Field{"green", "g", &Circle::green, 0, brightest}, Field{"blue", "b", &Circle::blue, 0, brightest},
    Field{"alpha", "a", &Circle::alpha, 0, 1},
};
constexpr std::size_t required_fields = fields.size() - 1;
constexpr std::string_view layout = "x y radius r g b, and optionally alpha";

/// Each field's column, if it has one.
using Columns = std::array<std::optional<std::size_t>, fields.size()>;

/// Full names go first, so `r` is whichever of the radius and red is left; of two, the first is the radius.
Columns named_columns(const std::vector<std::string>& header) {
  Columns columns;
  for (const auto name : {&Field::name, &Field::short_name}) {
    for (std::size_t column = 0; column < header.size(); ++column) {
      for (std::size_t i = 0; i < fields.size() && std::ranges::count(columns, column) == 0; ++i) {
        if (!columns[i] && equals_ignoring_case(header[column], fields[i].*name)) columns[i] = column;
      }
    }
  }
  return columns;
}

void require_complete(const Table& table, const Columns& columns) {
  const auto refuse = [&](const std::string& cause) {
    refuse_line(table.name, table.header_line,
                fmt::format("{}; a scene's columns are {} (if this line is a title, begin it with #)", cause, layout));
  };
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    if (std::ranges::count(columns, column) == 0) {
      refuse(fmt::format("the name of column {} is unknown or repeated", column + 1));
    }
  }
  for (std::size_t i = 0; i < required_fields; ++i) {
    if (!columns[i]) refuse(fmt::format("the header has no column for {}", fields[i].name));
  }
  if (table.rows() > 0 && table.header.size() != table.columns) {
    refuse(fmt::format("the header has {} names for {} columns", table.header.size(), table.columns));
  }
}

Columns columns_of(const Table& table) {
  Columns columns = named_columns(table.header);
  // A title may have an "a" or an "x" in it, and text with no numbers below it is more likely the wrong file.
  const auto named = std::ranges::count_if(columns, [](const auto& column) { return column.has_value(); });
  if (named >= (table.header.size() == table.columns ? 2 : 3)) {
    require_complete(table, columns);
    return columns;
  }
  if (table.rows() == 0 && !table.header.empty()) {
    refuse_line(table.name, table.header_line, fmt::format("text but no numbers; a scene's columns are {}", layout));
  }
  if (table.rows() > 0 && table.columns != required_fields && table.columns != fields.size()) {
    table.refuse(0, fmt::format("the row has {} numbers, but a circle has {}", table.columns, layout));
  }
  for (std::size_t i = 0; i < fields.size(); ++i) columns[i] = i < table.columns ? std::optional(i) : std::nullopt;
  return columns;
}

std::string objection(const Field& field, double value) {
  if (field.most < largest) return fmt::format("{} must be from 0 to {}, not {}", field.name, field.most, value);
  if (std::abs(value) <= largest) return fmt::format("the {} is negative: {}", field.name, value);
  return fmt::format("{} is {}, which a float cannot hold", field.name, value);
}

}  // namespace

std::vector<Circle> circles_from(const Table& table) {
  const Columns columns = columns_of(table);
  std::vector<Circle> circles(table.rows(), Circle{0, 0, 0, usual_alpha, 0, 0, 0});
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (!columns[i]) continue;
      const double value = table.row(row)[*columns[i]];
      if (!(value >= fields[i].least && value <= fields[i].most)) table.refuse(row, objection(fields[i], value));
      circles[row].*fields[i].member = static_cast<float>(value);
    }
  }
  return circles;
}

}  // namespace weft::workloads::render
