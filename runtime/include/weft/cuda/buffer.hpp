#pragma once

#include <weft/detail/pooled_block.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace weft::cuda {

class Device;

/// Uninitialised memory from a Device's pool, aligned to 256 bytes. It is move-only and may outlive the Device.
/// Destroying it frees it for reuse at once, so keep it until the launches that use it have ended, or move it into the
/// closure of the last one.
template <class T, detail::Memory Kind>
  requires std::is_trivially_copyable_v<T>
class Buffer {
 public:
  Buffer() noexcept = default;
  Buffer(Buffer&& other) noexcept : block_(std::move(other.block_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    block_ = std::move(other.block_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Buffer() = default;

  [[nodiscard]] T* data() const noexcept { return static_cast<T*>(block_.get()); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::span<T> span() const noexcept { return {data(), size_}; }

 private:
  friend class Device;

  Buffer(detail::PooledBlock block, std::size_t size) noexcept : block_(std::move(block)), size_(size) {}

  detail::PooledBlock block_;
  std::size_t size_ = 0;
};

/// Memory on the GPU, which the host cannot read.
template <class T>
using DeviceBuffer = Buffer<T, detail::Memory::device>;

/// Page-locked host memory, which the device copies to and from at full speed.
template <class T>
using PinnedBuffer = Buffer<T, detail::Memory::pinned>;

}  // namespace weft::cuda
