#include "cuda/cuda_api.hpp"

#include "cuda/cuda_scope.hpp"
#include "cuda/graph_capture.hpp"
#include "cuda/graph_loop.hpp"

#include <weft/cuda/device.hpp>
#include <weft/cuda/error.hpp>
#include <weft/cuda/per_stream.hpp>

#include <array>

namespace weft {

cuda::Error::Error(cudaError_t code, std::string_view context)
    : std::runtime_error(std::string(context) + ": " + cudaGetErrorString(code) + " (" + cudaGetErrorName(code) + ")"),
      code_(code) {}

namespace detail {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local cudaError_t callers_error = cudaSuccess;

class CudaApi : public DeviceApi {
 public:
  explicit CudaApi(int ordinal) noexcept : ordinal_(ordinal) {}

  void enter() noexcept override {
    if (!is_only_device_) push_context(ordinal_);
  }
  void leave() noexcept override {
    if (!is_only_device_) pop_context();
  }

  void as_poller(const std::function<void()>& poll) noexcept override { call_on_gpu(ordinal_, poll); }

  Code create_stream(Stream& stream, Priority priority) noexcept override {
    // Lower numbers are more urgent, and CUDA's default is the least.
    int least = 0;
    int greatest = 0;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    const int number = std::array{greatest, least - 1, least}[static_cast<std::size_t>(priority)];
    cudaStream_t created = nullptr;
    const cudaError_t code = cudaStreamCreateWithPriority(&created, cudaStreamNonBlocking, number);
    stream = created;
    return code;
  }
  Code create_marker(Marker& marker, bool is_timed) noexcept override {
    cudaEvent_t created = nullptr;
    const cudaError_t code = cudaEventCreateWithFlags(&created, is_timed ? cudaEventDefault : cudaEventDisableTiming);
    marker = created;
    return code;
  }
  // Errors are expected here: at exit the CUDA runtime may have gone first.
  void destroy_stream(Stream stream) noexcept override { cudaStreamDestroy(cuda_stream(stream)); }
  void destroy_marker(Marker marker) noexcept override { cudaEventDestroy(cuda_event(marker)); }

  Code record(Marker marker, Stream stream) noexcept override {
    return cudaEventRecord(cuda_event(marker), cuda_stream(stream));
  }
  Code wait(Stream stream, Marker marker) noexcept override {
    return cudaStreamWaitEvent(cuda_stream(stream), cuda_event(marker));
  }
  // A stream that is destroyed still does its work.
  Code copy_marker(Marker from, Marker to) noexcept override {
    Stream bridge = nullptr;
    if (const Code code = create_stream(bridge, Priority::normal); code != success) return code;
    Code code = wait(bridge, from);
    if (code == success) code = record(to, bridge);
    destroy_stream(bridge);
    return code;
  }
  Code query(Marker marker) noexcept override {
    const cudaError_t code = cudaEventQuery(cuda_event(marker));
    return code == cudaErrorNotReady ? not_ready : code;
  }
  Code elapsed(Marker from, Marker to, std::chrono::nanoseconds& time) noexcept override {
    float milliseconds = 0;
    const cudaError_t code = cudaEventElapsedTime(&milliseconds, cuda_event(from), cuda_event(to));
    time = std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double, std::milli>(milliseconds));
    return code;
  }
  void synchronize(Stream stream) noexcept override { cudaStreamSynchronize(cuda_stream(stream)); }

  std::shared_ptr<const DeviceGraph> capture(std::span<const Captured> launches) override {
    return capture_cuda_graph(capture_streams_, launches);
  }
  std::shared_ptr<const DeviceGraph> make_loop(const DeviceLoop& loop) override {
    return make_cuda_loop(ordinal_, loop);
  }
  void read(const int* on_device, int& on_host, Stream stream) override {
    cudaMemcpyAsync(&on_host, on_device, sizeof(int), cudaMemcpyDefault, cuda_stream(stream));
  }

  Code take_last_error() noexcept override { return take_launch_error(); }
  [[nodiscard]] std::exception_ptr error(Code code, const std::string& context) const override {
    return std::make_exception_ptr(cuda::Error(static_cast<cudaError_t>(code), context));
  }

 private:
  static cudaStream_t cuda_stream(Stream stream) noexcept { return static_cast<cudaStream_t>(stream); }
  static cudaEvent_t cuda_event(Marker marker) noexcept { return static_cast<cudaEvent_t>(marker); }

  int ordinal_;
  bool is_only_device_ = cuda::device_count() == 1;  ///< Switching costs 2% of a kernel launch.
  std::shared_ptr<CaptureStreams> capture_streams_ = std::make_shared<CaptureStreams>(ordinal_);
};

}  // namespace

std::unique_ptr<DeviceApi> make_cuda_api(int ordinal) { return std::make_unique<CudaApi>(ordinal); }

cudaError_t (*const take_own_error)() = &cudaGetLastError;

void leave_error(cudaError_t code) noexcept { callers_error = code; }

cudaError_t take_launch_error() noexcept {
  const cudaError_t own = cudaGetLastError();
  const cudaError_t callers = std::exchange(callers_error, cudaSuccess);
  return callers != cudaSuccess ? callers : own;
}

}  // namespace detail
}  // namespace weft
