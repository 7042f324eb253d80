#pragma once

#include <weft/launch_options.hpp>

#include <functional>

namespace weft::workloads {

[[nodiscard]] inline bool share_memory(const Region& one, const Region& other) {
  const auto a = one.bytes();
  const auto b = other.bytes();
  if (a.empty() || b.empty()) return false;
  return std::less{}(a.data(), b.data() + b.size()) && std::less{}(b.data(), a.data() + a.size());
}

}  // namespace weft::workloads
