#pragma once

#include "platform/tuning.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <new>
#include <utility>

namespace weft::detail {

/// Memory for one thread's many small objects, which is reused by size and freed as a whole. The standard pool would
/// do, but libstdc++'s ends the program if its constructor gets no memory.
class BlockPool final : public std::pmr::memory_resource {
 public:
  /// Passed from one pool to the next. Malloc would give it back to the system, and each page would fault again.
  struct Reserve {
    std::unique_ptr<std::byte[]> bytes{};
    std::size_t size = 0;  ///< With no bytes, what the next pool is to allocate.
  };

  /// It empties `kept` while it lasts.
  explicit BlockPool(Reserve& kept)
      : kept_(kept), own_(taken(kept)), memory_(own_.bytes.get(), own_.size, std::pmr::new_delete_resource()) {}
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;
  ~BlockPool() override {
    const std::size_t wanted = std::bit_ceil(std::min(used_, tuning::most_map_bytes_kept));
    kept_ = wanted > own_.size ? Reserve{.size = wanted} : std::move(own_);
  }

 private:
  static constexpr std::size_t step = alignof(std::max_align_t);
  /// Sizes go up in steps as far as this, and then double.
  static constexpr std::size_t small = 256;

  struct Unused {
    Unused* next;
  };

  [[nodiscard]] static Reserve taken(Reserve& kept) {
    if (kept.bytes) return std::exchange(kept, {});
    const std::size_t size = std::max(std::exchange(kept.size, 0), small);
    return {std::make_unique_for_overwrite<std::byte[]>(size), size};
  }
  [[nodiscard]] static std::size_t rounded(std::size_t bytes) noexcept {
    return bytes <= small ? (bytes + step - 1) / step * step : std::bit_ceil(bytes);
  }
  [[nodiscard]] Unused*& unused_of(std::size_t bytes) noexcept {
    return unused_[bytes <= small ? rounded(bytes) / step : small / step + std::bit_width((bytes - 1) / small)];
  }

  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    Unused*& unused = unused_of(bytes);
    if (unused != nullptr) return std::exchange(unused, unused->next);
    used_ += rounded(bytes);
    return memory_.allocate(rounded(bytes), step);
  }
  void do_deallocate(void* block, std::size_t bytes, std::size_t /*alignment*/) override {
    Unused*& unused = unused_of(bytes);
    unused = ::new (block) Unused{unused};
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  Reserve& kept_;
  Reserve own_;
  std::pmr::monotonic_buffer_resource memory_;
  std::size_t used_ = 0;
  std::array<Unused*, small / step + 64> unused_{};
};

}  // namespace weft::detail
