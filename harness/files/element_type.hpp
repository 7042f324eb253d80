#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace weft::workloads {

enum class ElementType : std::uint8_t { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64 };

/// As `--type` spells it: "int32", "uint64", "float", "double".
[[nodiscard]] std::string_view type_name(ElementType type);

/// Also takes NumPy's "float32" and "float64". Any other name is an InputError that blames `flag`.
[[nodiscard]] ElementType type_named(std::string_view name, std::string_view flag = "--type");

[[nodiscard]] constexpr bool is_floating(ElementType type) { return type >= ElementType::float32; }

[[nodiscard]] constexpr std::size_t size_of(ElementType type) {
  if (is_floating(type)) return type == ElementType::float32 ? sizeof(float) : sizeof(double);
  return std::size_t{1} << (static_cast<unsigned>(type) / 2);
}

template <class T>
  requires(std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double))
constexpr ElementType type_of = [] {
  if (std::is_floating_point_v<T>) return sizeof(T) == sizeof(float) ? ElementType::float32 : ElementType::float64;
  const int width = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
  return static_cast<ElementType>(2 * width + (std::is_unsigned_v<T> ? 1 : 0));
}();

/// Calls `visitor(T{})` with the one of the listed types that `type` names, or with the last if it names none.
template <class T, class... Others, class Visitor>
decltype(auto) visit_type(ElementType type, Visitor&& visitor) {
  if constexpr (sizeof...(Others) > 0) {
    if (type != type_of<T>) return visit_type<Others...>(type, visitor);
  }
  return visitor(T{});
}

template <class Visitor>
decltype(auto) visit_any_type(ElementType type, Visitor&& visitor) {
  return visit_type<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t,
                    std::uint64_t, float, double>(type, visitor);
}

}  // namespace weft::workloads
