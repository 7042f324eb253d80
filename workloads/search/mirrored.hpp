#pragma once

#include <weft/cuda.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace weft::workloads::search {

/// An array that both the host and a GPU use: a copy on each side, or one in unified memory.
template <class T>
class Mirrored {
 public:
  Mirrored(cuda::Device& gpu, std::size_t count, bool is_managed = false) : count_(count) {
    if (is_managed) {
      void* memory = nullptr;
      cuda::check(cudaMallocManaged(&memory, count * sizeof(T)), "allocating unified memory");
      managed_.reset(static_cast<T*>(memory));
    } else {
      host_ = gpu.pinned_buffer<T>(count);
      device_ = gpu.device_buffer<T>(count);
    }
  }

  [[nodiscard]] std::span<T> host() const { return {managed_ ? managed_.get() : host_.data(), count_}; }
  [[nodiscard]] std::span<T> device() const { return {managed_ ? managed_.get() : device_.data(), count_}; }

  /// These enqueue a copy of the first `count` elements, unless the pages move by themselves.
  void upload(std::size_t count, cudaStream_t stream) const { copy(device(), host().first(count), stream); }
  void download(std::size_t count, cudaStream_t stream) const { copy(host(), device().first(count), stream); }

 private:
  void copy(std::span<T> to, std::span<T> from, cudaStream_t stream) const {
    if (managed_) return;
    cuda::check(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), cudaMemcpyDefault, stream),
                "copying for a search");
  }

  std::size_t count_;
  cuda::PinnedBuffer<T> host_;
  cuda::DeviceBuffer<T> device_;
  std::unique_ptr<T, cudaError_t (*)(void*)> managed_{nullptr, cudaFree};
};

}  // namespace weft::workloads::search
