// Any bytes are read or refused with an InputError, and the readings agree with each other.

#include "files/array.hpp"
#include "files/npy.hpp"
#include "files/table.hpp"
#include "interface/errors.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

namespace weft::workloads {
namespace {

std::optional<Array> read(const std::string& bytes, ElementType type) {
  try {
    return parse_array({"f", bytes}, {.types = {&type, 1}, .allows_non_finite = true});
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void require(bool holds) {
  if (!holds) std::abort();
}

/// What reads as any type reads as double too, with the same values.
void check_array(const std::string& bytes, ElementType type) {
  const std::optional<Array> array = read(bytes, type);
  if (!array) return;
  const std::optional<Array> wide = read(bytes, ElementType::float64);
  require(wide && wide->shape() == array->shape());
  visit_any_type(type, [&]<class T>(T) {
    require(std::ranges::equal(array->values<T>(), wide->values<double>(), [](T narrow, double value) {
      const auto widened = static_cast<double>(narrow);
      if (widened == value || (std::isnan(widened) && std::isnan(value))) return true;
      return std::is_same_v<T, float> && std::abs(widened - value) <= 1e-7 * std::abs(value) + 1e-45;
    }));
  });
  const std::string values(reinterpret_cast<const char*>(array->bytes().data()), array->bytes().size());
  const std::optional<Array> again = read(npy_header(type, array->shape()) + values, type);
  require(again && again->shape() == array->shape() && std::ranges::equal(again->bytes(), array->bytes()));
}

void check_vector(const std::string& bytes, const char* column) {
  try {
    const Array vector =
        parse_array({"f", bytes}, {.types = types_of<std::int32_t, std::uint32_t, float>, .rank = 1, .column = column});
    require(vector.shape() == Shape{vector.size()});
  } catch (const InputError&) {
    return;
  }
}

void check_table(const std::string& bytes) {
  try {
    const Table table = parse_table({"f", bytes});
    require(table.values.size() == table.rows() * table.columns);
  } catch (const InputError&) {
    return;
  }
}

/// A .npy file with the right header length, whose header ends at the first newline.
std::string as_npy(const std::string& bytes) {
  const std::size_t length = std::min(bytes.find('\n'), bytes.size()) % 256;
  return std::string("\x93NUMPY\1") + '\0' + static_cast<char>(length) + '\0' + bytes;
}

}  // namespace
}  // namespace weft::workloads

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft::workloads;
  if (size == 0) return 0;
  std::string bytes(data + 1, data + size);
  if (bytes.starts_with('{')) bytes = as_npy(bytes);
  check_array(bytes, static_cast<ElementType>(data[0] % (static_cast<int>(ElementType::float64) + 1)));
  for (const char* const column : {"", "2", "x"}) check_vector(bytes, column);
  check_table(bytes);
  return 0;
}
