#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace weft::kernels {

template <class A, class B>
[[nodiscard]] bool share_memory(std::span<A> one, std::span<B> other) noexcept {
  const std::span<const std::byte> a = std::as_bytes(one);
  const std::span<const std::byte> b = std::as_bytes(other);
  if (a.empty() || b.empty()) return false;
  return std::less{}(a.data(), b.data() + b.size()) && std::less{}(b.data(), a.data() + a.size());
}

}  // namespace weft::kernels
