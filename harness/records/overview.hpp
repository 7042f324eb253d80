#pragma once

#include "records/record.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::harness {

/// Such as "recursion" or "sort". A test that belongs to none is its own.
[[nodiscard]] std::string family_of(std::string_view test);

/// A run at a glance: a line for each test, and a column for each device and variant.
struct Overview {
  struct Column {
    std::string device;
    std::string runtime;

    bool operator==(const Column&) const = default;
  };
  /// The worst of a test's rows in one column, if it has any.
  struct Cell {
    std::string text{};
    Verdict verdict = Verdict::none;
  };
  struct Line {
    std::string test;
    std::vector<Cell> cells;
  };
  /// Counts the rows that have a verdict. Within 5% is level.
  struct Family {
    std::string name;
    int wins = 0;
    int level = 0;
    int losses = 0;
  };

  explicit Overview(std::span<const Record> records);

  std::vector<Column> columns;
  std::vector<Line> lines;
  std::vector<Family> families;
  /// Sentences on how to read it, and on what failed, what was skipped and whether the machine was busy.
  std::vector<std::string> remarks;
};

}  // namespace weft::harness
