#include "files/conversion.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

namespace weft::workloads {
namespace {

/// Holds every value of every ElementType, so that a conversion is two steps and not one of a hundred.
using Wide = long double;
static_assert(std::numeric_limits<Wide>::digits >= 64);

enum class Fit : std::uint8_t { exact, rounded, fractional, out_of_range };

template <class T>
Fit narrow(Wide value, T& result) {
  if constexpr (std::is_floating_point_v<T>) {
    result = static_cast<T>(value);
    if (std::isinf(result) && !std::isinf(value)) return Fit::out_of_range;
    return result == value || std::isnan(value) ? Fit::exact : Fit::rounded;
  } else {
    if (!(value >= std::numeric_limits<T>::min() && value <= std::numeric_limits<T>::max())) return Fit::out_of_range;
    result = static_cast<T>(value);
    return result == value ? Fit::exact : Fit::fractional;
  }
}

struct Misfit {
  std::size_t index = 0;
  Fit fit = Fit::exact;
};

/// Stops at the first value that fits worse than `tolerated`.
std::optional<Misfit> convert(const Array& from, Array& to, Fit tolerated) {
  std::array<Wide, 512> piece{};
  std::optional<Misfit> misfit;
  for (std::size_t begin = 0; begin < from.size() && !misfit; begin += piece.size()) {
    const std::size_t count = std::min(piece.size(), from.size() - begin);
    visit_any_type(from.type(), [&]<class T>(T) { std::copy_n(&from.values<T>()[begin], count, piece.data()); });
    visit_any_type(to.type(), [&]<class T>(T) {
      const std::span<T> values = to.values<T>().subspan(begin);
      for (std::size_t i = 0; i < count && !misfit; ++i) {
        if (const Fit fit = narrow(piece[i], values[i]); fit > tolerated) misfit = {begin + i, fit};
      }
    });
  }
  return misfit;
}

[[noreturn]] void refuse_value(const Array& array, std::size_t first, std::size_t index, const std::string& cause) {
  std::array<char, 32> digits{};
  char* const end = visit_any_type(array.type(), [&]<class T>(T) {
    return std::to_chars(digits.data(), digits.data() + digits.size(), array.values<T>()[index]).ptr;
  });
  std::string place;
  for (std::size_t axis = array.shape().size(); axis-- > 0; index /= array.shape()[axis]) {
    place.insert(0, (axis > 0 ? ", " : "") + std::to_string(index % array.shape()[axis] + (axis == 0 ? first : 0)));
  }
  refuse_file(array.name() + ", index [" + place + "]", std::string(digits.data(), end) + " " + cause);
}

void refuse_non_finite(const Array& array, std::size_t first) {
  array.visit<float, double>([&](auto values) {
    const auto found = std::ranges::find_if_not(values, [](auto value) { return std::isfinite(value); });
    if (found != values.end()) refuse_value(array, first, found - values.begin(), "is not a finite number");
  });
}

bool holds_all_of(ElementType wide, ElementType narrow) {
  const auto digits = [](ElementType type) {
    return visit_any_type(type, []<class T>(T) { return std::numeric_limits<T>::digits; });
  };
  const auto is_signed = [](ElementType type) {
    return visit_any_type(type, []<class T>(T) { return std::is_signed_v<T>; });
  };
  return digits(wide) >= digits(narrow) && (is_signed(wide) || !is_signed(narrow));
}

/// The types to try, in order. Integers stay integers and floats stay floats if the command allows.
std::vector<ElementType> candidates(ElementType own, const ArrayRequest& request) {
  if (request.type) return {*request.type};
  if (std::ranges::count(request.types, own) > 0) return {own};
  std::vector<ElementType> types(request.types.begin(), request.types.end());
  const auto is_other_kind = [&](ElementType type) { return is_floating(type) != is_floating(own); };
  if (!std::ranges::all_of(types, is_other_kind)) std::erase_if(types, is_other_kind);
  for (const ElementType type : types) {
    if (is_floating(type) >= is_floating(own) && holds_all_of(type, own)) return {type};
  }
  return types;
}

std::string cause_of(Fit fit, ElementType type, const std::string& flag) {
  const std::string name(type_name(type));
  if (fit == Fit::rounded) return "has more digits than " + name + "; pass " + flag + " " + name + " to round it";
  return fit == Fit::fractional ? "is not a whole number, as " + name + " needs" : "is out of the range of " + name;
}

}  // namespace

Array converted(Array array, const ArrayRequest& request, std::size_t first) {
  if (is_floating(array.type()) && !request.allows_non_finite) refuse_non_finite(array, first);
  const Fit tolerated = request.type || request.types.size() == 1 ? Fit::rounded : Fit::exact;
  const std::vector<ElementType> types = candidates(array.type(), request);
  Misfit furthest;  // The value that rules out the last type left.
  ElementType last_left = types.front();
  for (const ElementType type : types) {
    if (type == array.type()) return array;
    Array result(type, array.shape(), array.name());
    const std::optional<Misfit> misfit = convert(array, result, tolerated);
    if (!misfit) return result;
    if (misfit->index < furthest.index) continue;
    furthest = *misfit;
    last_left = type;
  }
  refuse_value(array, first, furthest.index, cause_of(furthest.fit, last_left, request.type_flag));
}

}  // namespace weft::workloads
