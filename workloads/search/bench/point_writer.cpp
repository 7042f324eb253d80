#include "search/bench/point_writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <utility>

namespace weft::workloads::search {
namespace {

constexpr std::uint64_t most_remembered = 4096;
constexpr std::size_t piece_bytes = 1U << 18U;
constexpr int decimals = 6;
constexpr std::size_t longest_value = 320;  // A sign, 309 digits, the point and the decimals.

}  // namespace

PointWriter::Column::Column(const kernels::search::Axis& axis)
    : axis_(axis), printed_(std::bit_ceil(std::min(axis.count, most_remembered))) {}

std::string_view PointWriter::Column::take(std::uint64_t& number) {
  const std::uint64_t index = number % axis_.count;
  number /= axis_.count;
  Printed& printed = printed_[index & (printed_.size() - 1)];
  if (printed.index != index) {
    std::array<char, longest_value> digits;
    const auto result = std::to_chars(digits.data(), digits.data() + digits.size(), value_at(axis_, index),
                                      std::chars_format::fixed, decimals);
    printed.text.assign(digits.data(), result.ptr).push_back('\t');
    printed.index = index;
  }
  return printed.text;
}

PointWriter::PointWriter(const kernels::search::Problem& problem, Output output) : output_(std::move(output)) {
  for (unsigned j = 0; j < problem.variable_count; ++j) columns_.emplace_back(problem.axes[j]);
}

void PointWriter::write(std::span<const std::uint64_t> numbers) {
  std::array<std::string_view, kernels::search::most_variables> values;
  const auto flush = [this] {
    output_(text_);
    text_.clear();
  };
  for (std::uint64_t number : numbers) {
    for (std::size_t j = columns_.size(); j-- > 0;) values[j] = columns_[j].take(number);
    for (std::size_t j = 0; j < columns_.size(); ++j) text_ += values[j];
    text_.back() = '\n';
    if (text_.size() >= piece_bytes) flush();
  }
  if (!text_.empty()) flush();
}

}  // namespace weft::workloads::search
