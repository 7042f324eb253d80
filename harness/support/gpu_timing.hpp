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

/// Enqueues a copy of all of `from` to `to`. Each may be on the host or on the device.
void enqueue_copy(std::span<const std::byte> from, void* to, cudaStream_t stream);
/// The same by `cudaMemcpy`. It first throws the error of a kernel that could not be launched.
void plain_copy(std::span<const std::byte> from, void* to);

/// Times work whose input and output stay on the device: the same region for weft and for its references. It must
/// outlive what it returns.
class DeviceTimer {
 public:
  /// Makes launches after `start`, and returns one that comes after them all.
  using Launches = std::function<Launch(Context&, const Launch& start)>;
  using Enqueue = std::function<void(cudaStream_t)>;

  /// It ends in a sync, so the launches may borrow freely even if `work` throws.
  [[nodiscard]] double launches_ms(Context& context, const Launches& work);
  /// A benchmark's run that `launches_ms` times.
  [[nodiscard]] std::function<Sample(Context&)> run(Launches work);
  /// Returns when what `work` enqueues has ended.
  double stream_ms(const Enqueue& work);
  /// A reference that `stream_ms` times, each time after an untimed `prepare`.
  [[nodiscard]] Reference reference(std::string name, Enqueue work, Enqueue prepare = {});
  /// The limit that copies all of `from` to `to`.
  [[nodiscard]] Reference copy_limit(std::span<const std::byte> from, void* to);

 private:
  Timestamp start_;
  Timestamp stop_;
  ReferenceStream stream_;
};

}  // namespace weft::workloads
