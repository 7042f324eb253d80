#pragma once

#include "interface/benchmark.hpp"

#include <weft/cuda.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

namespace weft::workloads {

/// A CUDA event that keeps time.
class Timestamp {
 public:
  Timestamp();

  void record(cudaStream_t stream) const;
  /// Both must have passed on the device.
  [[nodiscard]] double ms_since(const Timestamp& earlier) const;

 private:
  std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, cudaError_t (*)(cudaEvent_t)> event_;
};

/// A stream for a reference. Workloads get theirs from the runtime.
class ReferenceStream {
 public:
  ReferenceStream();

  [[nodiscard]] cudaStream_t get() const noexcept { return stream_.get(); }
  void synchronize() const;

 private:
  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, cudaError_t (*)(cudaStream_t)> stream_;
};

/// A CUDA graph for a reference.
class ReferenceGraph {
 public:
  /// Takes `graph` over.
  explicit ReferenceGraph(cudaGraph_t graph);
  /// Of what `enqueue` puts on that stream.
  ReferenceGraph(const ReferenceStream& stream, const std::function<void()>& enqueue);

  /// Returns when it has ended.
  void run(const ReferenceStream& stream) const;

 private:
  std::unique_ptr<std::remove_pointer_t<cudaGraphExec_t>, cudaError_t (*)(cudaGraphExec_t)> executable_;
};

/// Times work whose input and output stay on the device: the same region for weft and for its references.
class DeviceTimer {
 public:
  /// `work(start)` makes launches after `start`, and returns one that comes after them all. It ends in a sync, so
  /// they may borrow freely even if `work` throws.
  [[nodiscard]] double launches_ms(Context& context, const std::function<Launch(const Launch& start)>& work);
  /// `work(stream)` enqueues a reference.
  [[nodiscard]] double stream_ms(const std::function<void(cudaStream_t)>& work);
  /// A reference that `stream_ms` times. The timer must outlive it.
  [[nodiscard]] Reference reference(std::string name, std::function<void(cudaStream_t)> work);
  /// The limit that copies all of `from` to `to`.
  [[nodiscard]] Reference copy_limit(std::span<const std::byte> from, void* to);

 private:
  Timestamp start_;
  Timestamp stop_;
  ReferenceStream stream_;
};

}  // namespace weft::workloads
