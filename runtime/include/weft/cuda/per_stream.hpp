#pragma once

#include <weft/cuda/device.hpp>
#include <weft/detail/stream_table.hpp>

#include <functional>
#include <utility>

namespace weft {

namespace detail {
/// Calls `call` with that GPU current.
void call_on_gpu(int ordinal, const std::function<void()>& call) noexcept;
}  // namespace detail

namespace cuda {

/// A value for each stream that callbacks are given, such as a library's handle or scratch memory. Work that may run
/// side by side never shares one, recorded or not. It must outlive the launches and the graphs that use it.
template <class T>
class PerStream {
 public:
  /// `make(stream)` is called in the first callback that asks for that stream's value, on several threads at once.
  PerStream(const Device& gpu, std::function<T(cudaStream_t)> make) : ordinal_(gpu.ordinal()), make_(std::move(make)) {}
  PerStream(const PerStream&) = delete;
  PerStream& operator=(const PerStream&) = delete;
  ~PerStream() {
    detail::call_on_gpu(ordinal_, [this] { values_.clear(); });
  }

  /// For a callback, with its own stream. No lock is held while `make` runs or the value is used.
  [[nodiscard]] T& local(cudaStream_t stream) {
    return values_.local(stream, [&] { return make_(stream); });
  }

 private:
  int ordinal_;
  std::function<T(cudaStream_t)> make_;
  detail::StreamTable<T> values_;
};

}  // namespace cuda
}  // namespace weft
