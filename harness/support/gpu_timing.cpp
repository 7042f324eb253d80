#include "support/gpu_timing.hpp"
#include "support/launch_and_sync.hpp"

namespace weft::workloads {

Timestamp::Timestamp() : event_(nullptr, &cudaEventDestroy) {
  cudaEvent_t event = nullptr;
  cuda::check(cudaEventCreate(&event), "creating a timing event");
  event_.reset(event);
}

void Timestamp::record(cudaStream_t stream) const {
  cuda::check(cudaEventRecord(event_.get(), stream), "recording a timing event");
}

double Timestamp::ms_since(const Timestamp& earlier) const {
  float ms = 0;
  cuda::check(cudaEventElapsedTime(&ms, earlier.event_.get(), event_.get()), "reading a timing event");
  return ms;
}

ReferenceStream::ReferenceStream() : stream_(nullptr, &cudaStreamDestroy) {
  cudaStream_t stream = nullptr;
  cuda::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a reference's stream");
  stream_.reset(stream);
}

void ReferenceStream::synchronize() const {
  cuda::check(cudaGetLastError(), "launching a reference");
  cuda::check(cudaStreamSynchronize(get()), "running a reference");
}

ReferenceGraph::ReferenceGraph(cudaGraph_t graph) : executable_(nullptr, &cudaGraphExecDestroy) {
  cudaGraphExec_t executable = nullptr;
  const cudaError_t code = cudaGraphInstantiateWithFlags(&executable, graph, 0);
  cudaGraphDestroy(graph);
  cuda::check(code, "making a CUDA graph by hand");
  executable_.reset(executable);
}

ReferenceGraph::ReferenceGraph(const ReferenceStream& stream, const std::function<void()>& enqueue)
    : ReferenceGraph([&] {
        cudaGraph_t graph = nullptr;
        cuda::check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal), "capturing by hand");
        enqueue();
        cuda::check(cudaStreamEndCapture(stream.get(), &graph), "capturing by hand");
        return graph;
      }()) {}

void ReferenceGraph::run(const ReferenceStream& stream) const {
  cuda::check(cudaGraphLaunch(executable_.get(), stream.get()), "launching a CUDA graph");
  stream.synchronize();
}

void enqueue_copy(std::span<const std::byte> from, void* to, cudaStream_t stream) {
  if (!from.empty()) cuda::check(cudaMemcpyAsync(to, from.data(), from.size(), cudaMemcpyDefault, stream), "copying");
}

void plain_copy(std::span<const std::byte> from, void* to) {
  cuda::check(cudaGetLastError(), "launching a reference");
  if (!from.empty()) cuda::check(cudaMemcpy(to, from.data(), from.size(), cudaMemcpyDefault), "cudaMemcpy");
}

double DeviceTimer::launches_ms(Context& context, const Launches& work) {
  cuda::Device& gpu = *context.gpu;
  const auto record = [&gpu](const Timestamp& time, const LaunchOptions& options) {
    return gpu.launch([&time](cudaStream_t stream) { time.record(stream); }, options);
  };
  launch_and_sync(context.tasks, [&] {
    // A handle that was kept here would make the runtime record an event for its launch, inside the timed region.
    const Launch stop =
        record(stop_, {.name = "timer stop", .after = {work(context, record(start_, {.name = "timer start"}))}});
    context.tasks.wait(stop);
  });
  return stop_.ms_since(start_);
}

std::function<Sample(Context&)> DeviceTimer::run(Launches work) {
  return [this, work = std::move(work)](Context& context) { return Sample{launches_ms(context, work)}; };
}

double DeviceTimer::stream_ms(const Enqueue& work) {
  start_.record(stream_.get());
  work(stream_.get());
  stop_.record(stream_.get());
  stream_.synchronize();
  return stop_.ms_since(start_);
}

Reference DeviceTimer::reference(std::string name, Enqueue work, Enqueue prepare) {
  return {std::move(name), [this, work = std::move(work), prepare = std::move(prepare)] {
            if (prepare) stream_ms(prepare);
            return Sample{stream_ms(work)};
          }};
}

Reference DeviceTimer::copy_limit(std::span<const std::byte> from, void* to) {
  return reference("device copy", [from, to](cudaStream_t stream) { enqueue_copy(from, to, stream); });
}

}  // namespace weft::workloads
