#include "files/array.hpp"

#include "interface/errors.hpp"
#include "support/free_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <utility>

namespace weft::workloads {
namespace {

constexpr std::array<std::string_view, 10> type_names{"int8",   "uint8", "int16",  "uint16", "int32",
                                                      "uint32", "int64", "uint64", "float",  "double"};

/// The greatest `size_t` if the product overflows.
std::size_t product(const Shape& shape, std::size_t factor) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  for (const std::size_t extent : shape) {
    if (__builtin_mul_overflow(factor, extent, &factor)) return std::numeric_limits<std::size_t>::max();
  }
  return factor;
}

/// Null if there is no room. Huge pages spare a large array most of its page faults.
std::byte* allocate(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const bool is_large = bytes >= 4 * huge_page;
  if (is_large && bytes > free_memory()) return nullptr;
  void* memory = nullptr;  // Not rounded up, so that a sanitizer sees the first byte too many.
  if (posix_memalign(&memory, is_large ? huge_page : cache_line, std::max<std::size_t>(bytes, 1)) != 0) return nullptr;
  if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);
  return static_cast<std::byte*>(memory);
}

}  // namespace

std::string_view type_name(ElementType type) { return type_names.at(static_cast<std::size_t>(type)); }

ElementType type_named(std::string_view name, std::string_view flag) {
  if (name == "float32") return ElementType::float32;
  if (name == "float64") return ElementType::float64;
  const auto* const found = std::ranges::find(type_names, name);
  if (found == type_names.end()) {
    throw InputError(std::string(flag) + ": there is no type '" + std::string(name) +
                     "'; they are named like int32, uint64, float");
  }
  return static_cast<ElementType>(found - type_names.begin());
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const std::size_t extent : shape) text += (text.empty() ? "" : " x ") + std::to_string(extent);
  return shape.empty() ? "1" : text;
}

Array::Array(ElementType type, Shape shape, std::string name)
    : name_(std::move(name)),
      type_(type),
      shape_(std::move(shape)),
      size_(product(shape_, 1)),
      bytes_(allocate(product(shape_, size_of(type)))) {
  if (bytes_) return;
  throw InputError(name_ + ": not enough memory for " + shape_text(shape_) + " values of " +
                   std::string(type_name(type)) + " (" + std::to_string(product(shape_, size_of(type)) >> 20U) +
                   " MiB)");
}

void Array::reshape(Shape shape) {
  const std::size_t size = product(shape, 1);
  if (size > size_) {
    throw std::logic_error("an array of " + shape_text(shape_) + " cannot grow to " + shape_text(shape));
  }
  size_ = size;
  shape_ = std::move(shape);
}

void Array::Release::operator()(std::byte* bytes) const noexcept { std::free(bytes); }

void Array::expect(ElementType type) const {
  if (type == type_) return;
  throw std::logic_error(name_ + " holds " + std::string(type_name(type_)) + ", not " + std::string(type_name(type)));
}

}  // namespace weft::workloads
