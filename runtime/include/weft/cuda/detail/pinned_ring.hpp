#pragma once

#include <weft/cuda/device.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

namespace weft::detail {

/// Pinned slots that the chunks of pageable arrays take in turn, on their way to or from a device. A slot has room for
/// a chunk of each array. Copies share the memory, so a launch keeps it by holding one.
class PinnedRing {
 public:
  struct Shape {
    std::size_t slot_count;
    std::size_t chunk_bytes;  ///< A multiple of `task_bytes`.
    std::size_t task_bytes;   ///< What one CPU task copies.
  };

  /// For `arrays` arrays of `bytes` each.
  PinnedRing(cuda::Device& gpu, Shape shape, std::size_t bytes, std::size_t arrays = 1)
      : shape_(shape),
        bytes_(bytes),
        arrays_(arrays),
        memory_(std::make_shared<cuda::PinnedBuffer<std::byte>>(
            gpu.pinned_buffer<std::byte>(std::min(room_for(bytes), shape.slot_count * room_for(shape.chunk_bytes))))) {}

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t size() const { return memory_->size(); }
  [[nodiscard]] std::size_t chunks() const { return (bytes_ + shape_.chunk_bytes - 1) / shape_.chunk_bytes; }
  [[nodiscard]] std::size_t tasks_for(std::size_t bytes) const {
    return (bytes + shape_.task_bytes - 1) / shape_.task_bytes;
  }
  /// In a slot, the bytes from one array's chunk to the next one's. Whole tasks, which aligns them all alike.
  [[nodiscard]] std::size_t stride_for(std::size_t bytes) const { return tasks_for(bytes) * shape_.task_bytes; }

  template <class Byte>
  [[nodiscard]] std::span<Byte> part(std::span<Byte> array, std::size_t chunk) const {
    return array.subspan(chunk * shape_.chunk_bytes, bytes_in(chunk));
  }

  /// What `chunk` uses of its slot, in the ring or in other memory of the ring's size.
  [[nodiscard]] std::span<std::byte> slot(std::size_t chunk) const { return slot(chunk, memory_->span()); }
  [[nodiscard]] std::span<std::byte> slot(std::size_t chunk, std::span<std::byte> twin) const {
    return twin.subspan(chunk % shape_.slot_count * room_for(shape_.chunk_bytes), room_for(bytes_in(chunk)));
  }

  /// The callback of a GPU launch that copies a slot to or from the device. The launch reports an error, under its
  /// name.
  [[nodiscard]] auto transfer(std::span<const std::byte> from, std::span<std::byte> to) const {
    return [from, to, memory = memory_](cudaStream_t stream) {
      cudaMemcpyAsync(to.data(), from.data(), from.size(), cudaMemcpyDefault, stream);
    };
  }

 private:
  [[nodiscard]] std::size_t bytes_in(std::size_t chunk) const {
    return std::min(shape_.chunk_bytes, bytes_ - chunk * shape_.chunk_bytes);
  }
  [[nodiscard]] std::size_t room_for(std::size_t bytes) const { return (arrays_ - 1) * stride_for(bytes) + bytes; }

  Shape shape_;
  std::size_t bytes_;
  std::size_t arrays_;
  std::shared_ptr<cuda::PinnedBuffer<std::byte>> memory_;
};

}  // namespace weft::detail
