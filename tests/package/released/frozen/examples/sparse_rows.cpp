// Packs a sparse matrix row by row: a scan gives each row's offset while a compaction gathers the values.

#include <weft/weft.hpp>
#include <weft/workloads/compact.hpp>
#include <weft/workloads/scan.hpp>

#include <cstdio>
#include <vector>

int main() {
  constexpr std::size_t side = 500;
  std::vector<float> matrix(side * side);
  std::vector<int> offsets(side);
  std::size_t value_count = 0;
  weft::TaskSystem tasks;

  // Row r holds r + 1 values, all equal to r + 1.
  const auto fill_row = [&](std::size_t row) {
    for (std::size_t column = 0; column <= row; ++column) matrix[row * side + column] = static_cast<float>(row + 1);
    offsets[row] = static_cast<int>(row + 1);
  };
  const weft::Launch filled = tasks.launch(side, fill_row, {.name = "fill"});
  weft::workloads::exclusive_scan(tasks, offsets, std::span(offsets), {.name = "offsets", .after = {filled}});
  weft::workloads::compact(tasks, matrix, std::span(matrix), value_count, {.name = "values", .after = {filled}});
  tasks.sync();

  std::printf("%zu values, the last row from %d\n", value_count, offsets.back());
  return value_count == side * (side + 1) / 2 && matrix[offsets.back()] == side ? 0 : 1;
}
