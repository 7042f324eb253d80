#pragma once

// A sweep's rows, arranged for a table, a CSV file or a plot.

#include "records/record.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace weft::harness {

/// The test option that `--block-sizes` varies.
inline constexpr const char* block_size_option = "--block-size";

inline constexpr std::array axis_names{"size", "block size", "threads"};

/// A value on each axis. A test without a block size has 0.
using Point = std::array<std::uint64_t, axis_names.size()>;

struct Cell {
  std::optional<double> ms;
  bool is_failed = false;
};

/// weft with one algorithm and variant, or a reference, on one device.
struct Column {
  std::string device;
  std::string name;
  bool is_reference = false;
  std::map<Point, Cell> cells{};
};

/// The rows of one test and type.
struct Grid {
  std::string test;
  std::string type;
  std::vector<std::size_t> axes{};  ///< Those that vary, or else the size.
  std::vector<Point> points{};      ///< Ascending.
  std::vector<Column> columns{};    ///< By device, with weft before the references.
  std::vector<std::string> notes{};

  [[nodiscard]] std::string title() const { return type.empty() ? test : test + " (" + type + ")"; }
};

/// A reference that stands beside several algorithms has the time that was measured beside the first.
[[nodiscard]] std::vector<Grid> grids_of(std::span<const Record> records);

}  // namespace weft::harness
