#include "cuda/cuda_api.hpp"

#include "cuda/graph_capture.hpp"

#include <weft/cuda/device.hpp>
#include <weft/cuda/error.hpp>

namespace weft {

cuda::Error::Error(cudaError_t code, std::string_view context)
    : std::runtime_error(std::string(context) + ": " + cudaGetErrorString(code) + " (" + cudaGetErrorName(code) + ")"),
      code_(code) {}

namespace detail {
namespace {

constexpr int unchanged = -1;

/// Returns the device to go back to.
int switch_device(int ordinal) noexcept {
  int current = ordinal;
  if (cudaGetDevice(&current) != cudaSuccess || current == ordinal) return unchanged;
  cudaSetDevice(ordinal);
  return current;
}

void switch_back(int previous) noexcept {
  if (previous != unchanged) cudaSetDevice(previous);
}

class CudaApi : public DeviceApi {
 public:
  explicit CudaApi(int ordinal) noexcept : ordinal_(ordinal) {}

  int enter() noexcept override { return is_only_device_ ? unchanged : switch_device(ordinal_); }
  void leave(int previous) noexcept override { switch_back(previous); }

  void become_watcher() noexcept override {
    cudaSetDevice(ordinal_);
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
  }

  Code create_stream(Stream& stream) noexcept override {
    cudaStream_t created = nullptr;
    const cudaError_t code = cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking);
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

  Enqueue capture(std::span<const Captured> launches) override {
    const CudaScope scope(ordinal_);
    return capture_cuda_graph(launches);
  }

  Code take_last_error() noexcept override { return cudaGetLastError(); }
  [[nodiscard]] std::exception_ptr error(Code code, const std::string& context) const override {
    return std::make_exception_ptr(cuda::Error(static_cast<cudaError_t>(code), context));
  }

 private:
  static cudaStream_t cuda_stream(Stream stream) noexcept { return static_cast<cudaStream_t>(stream); }
  static cudaEvent_t cuda_event(Marker marker) noexcept { return static_cast<cudaEvent_t>(marker); }

  int ordinal_;
  bool is_only_device_ = cuda::device_count() == 1;  ///< Asking for the current one costs 2% of a kernel launch.
};

}  // namespace

std::unique_ptr<DeviceApi> make_cuda_api(int ordinal) { return std::make_unique<CudaApi>(ordinal); }

CudaScope::CudaScope(int ordinal) noexcept : previous_device_(switch_device(ordinal)) {
  cudaThreadExchangeStreamCaptureMode(&previous_mode_);
}

CudaScope::~CudaScope() {
  cudaThreadExchangeStreamCaptureMode(&previous_mode_);
  switch_back(previous_device_);
}

}  // namespace detail
}  // namespace weft
