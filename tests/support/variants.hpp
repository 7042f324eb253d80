#pragma once

#include <weft/options.hpp>

#include <array>

namespace weft::testing {

inline constexpr std::array all_variants{Variant::serial, Variant::spawn, Variant::spin, Variant::sleep};

}  // namespace weft::testing
