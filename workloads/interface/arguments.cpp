#include "interface/arguments.hpp"

#include "interface/errors.hpp"

#include <charconv>
#include <cmath>
#include <optional>

namespace weft::workloads {
namespace {

[[noreturn]] void refuse(std::string_view option, std::string_view value, const std::string& expected) {
  throw InputError(std::string(option) + " must be " + expected + ", not '" + std::string(value) + "'");
}

bool skip(std::string_view& text, std::string_view any_of) {
  if (text.empty() || any_of.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

template <class Number>
std::optional<Number> take_number(std::string_view& text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return value;
}

std::optional<std::uint64_t> size_in(std::string_view text) {
  const auto base = take_number<std::uint64_t>(text);
  if (!base) return std::nullopt;
  std::uint64_t size = *base;
  if (size == 2 && skip(text, "^")) {
    const auto exponent = take_number<unsigned>(text);
    if (!exponent || *exponent > 63) return std::nullopt;
    size = std::uint64_t{1} << *exponent;
  } else {
    std::uint64_t unit = 1;
    if (skip(text, "kK")) {
      unit = 1'000;
    } else if (skip(text, "M")) {
      unit = 1'000'000;
    } else if (skip(text, "G")) {
      unit = 1'000'000'000;
    }
    if (__builtin_mul_overflow(size, unit, &size)) return std::nullopt;
  }
  if (const bool minus = text.starts_with('-'); skip(text, "+-")) {
    const auto offset = take_number<std::uint64_t>(text);
    if (!offset) return std::nullopt;
    if (minus ? __builtin_sub_overflow(size, *offset, &size) : __builtin_add_overflow(size, *offset, &size)) {
      return std::nullopt;
    }
  }
  return text.empty() ? std::optional(size) : std::nullopt;
}

}  // namespace

const std::string& Arguments::text(std::string_view key) const {
  const auto found = values_.find(key);
  if (found == values_.end()) throw InputError(std::string(key) + " is required");
  return found->second;
}

std::uint64_t Arguments::whole(std::string_view key, std::uint64_t least, std::uint64_t most) const {
  const auto value = size_in(text(key));
  if (value && *value >= least && *value <= most) return *value;
  refuse(key, text(key), "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
}

double Arguments::real(std::string_view key) const {
  std::string_view rest = text(key);
  if (!rest.starts_with("+-")) skip(rest, "+");
  const auto value = take_number<double>(rest);
  if (value && rest.empty() && std::isfinite(*value)) return *value;
  refuse(key, text(key), "a finite number");
}

}  // namespace weft::workloads
