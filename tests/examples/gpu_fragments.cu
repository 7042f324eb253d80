// The manual's fragments for a GPU, each with the names that it takes for granted. manual_test.sh compares the two.

#include "expect.hpp"

#include <weft/cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>
#include <weft/kernels/sort_cuda.hpp>
#include <weft/weft.hpp>
#include <weft/workloads/compact.hpp>
#include <weft/workloads/compact_cuda.hpp>
#include <weft/workloads/conv_cuda.hpp>
#include <weft/workloads/scan.hpp>
#include <weft/workloads/scan_cuda.hpp>
#include <weft/workloads/sort_cuda.hpp>

#include <cstdint>
#include <vector>

namespace {

using Floats = std::vector<float>;
using Whole = std::vector<std::uint32_t>;

__global__ void scale(float* values, std::size_t n) {
  if (const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n) values[i] *= 2;
}

void first_example() {
  weft::TaskSystem tasks;
  weft::cuda::Device gpu(tasks);

  weft::Launch fill = tasks.launch(64, [&](std::size_t part) {}, {.name = "fill"});
  weft::Launch work = gpu.launch([&](cudaStream_t stream) {}, {.after = {fill}});
  weft::Launch save = tasks.launch(1, [&](std::size_t) {}, {.after = {work}});
  tasks.wait(save);
  expect(work.status() == weft::Status::done);
}

void round_trip(weft::TaskSystem& tasks) {
  constexpr std::size_t n = 1000;
  constexpr unsigned blocks = 4;
  Floats host(n, 3);

  weft::cuda::Device gpu(tasks);
  auto values = gpu.device_buffer<float>(n);

  weft::Launch up = gpu.upload<float>(host, values.span(), {.name = "upload"});
  weft::Launch scaled = gpu.launch([&](cudaStream_t stream) { scale<<<blocks, 256, 0, stream>>>(values.data(), n); },
                                   {.name = "scale", .after = {up}});
  tasks.wait(gpu.download<float>(values.span(), host, {.name = "download", .after = {scaled}}));
  expect(host == Floats(n, 6));
}

struct Fragments {
  weft::TaskSystem& tasks;
  weft::cuda::Device gpu{tasks};
  /// What the fragments come after. It has ended.
  weft::Launch load{}, upload{}, uploaded{}, counted{}, filled{}, sorted{};

  template <class T>
  weft::cuda::DeviceBuffer<T> on_device(const std::vector<T>& host) {
    auto buffer = gpu.device_buffer<T>(host.size());
    tasks.wait(gpu.upload<T>(host, buffer.span()));
    return buffer;
  }

  template <class T>
  std::vector<T> on_host(const weft::cuda::DeviceBuffer<T>& buffer) {
    tasks.sync();
    std::vector<T> host(buffer.size());
    tasks.wait(gpu.download<T>(buffer.span(), host));
    return host;
  }

  void replay() {
    constexpr std::size_t n = 4;
    constexpr int frames = 3;
    Whole moves(n);
    const auto image = on_device(Floats{1});
    const auto move = [&](std::size_t i) { ++moves[i]; };
    const auto draw = [&](cudaStream_t stream) { scale<<<1, 1, 0, stream>>>(image.data(), 1); };

    weft::Graph frame = tasks.record([&] {
      weft::Launch moved = tasks.launch(n, move, {.name = "move"});
      gpu.launch(draw, {.name = "draw", .after = {moved}});
    });
    for (int i = 0; i < frames; ++i) tasks.replay(frame, {.name = "frame"});
    tasks.sync();
    expect(moves == Whole(n, frames) && on_host(image) == Floats{8});
  }

  void other_streams() {
    cudaStream_t their_stream = cudaStreamPerThread;
    const auto values = on_device(Floats{1});
    const auto work = [&](cudaStream_t stream) { scale<<<1, 1, 0, stream>>>(values.data(), 1); };
    work(their_stream);

    weft::Launch theirs = gpu.follow(their_stream);
    weft::Launch mine = gpu.launch(work, {.after = {theirs}});
    gpu.hand_over(mine, their_stream);
    work(their_stream);
    gpu.follow(their_stream);
    expect(on_host(values) == Floats{8});
  }

  void scans() {
    const Whole counts{1, 2, 3};
    Whole offsets(3);
    const auto values = on_device(Floats{1, 2, 3});
    weft::Launch a = weft::workloads::exclusive_scan(tasks, counts, std::span(offsets), {.after = {counted}});
    weft::Launch b = weft::workloads::inclusive_scan(gpu, values.span(), values.span(), {.after = {uploaded}});
    expect(on_host(values) == Floats{1, 3, 6} && offsets == Whole{0, 1, 3});

    auto scratch = gpu.device_buffer<std::byte>(weft::kernels::scan_scratch_bytes<float>(values.size()));
    gpu.launch(
        [&](cudaStream_t stream) {
          weft::kernels::prepare_scan_scratch(scratch.span(), stream);
          weft::kernels::scan(values.span(), values.span(), weft::kernels::ScanKind::exclusive, scratch.span(), stream);
        },
        {.name = "scan", .after = {load}});
    expect(on_host(values) == Floats{0, 1, 4});
  }

  void compaction() {
    Whole values{0, 7, 0, 9};
    const auto keys = on_device(Whole{1, 2, 2, 3});
    const auto indices = gpu.device_buffer<std::uint32_t>(3);

    std::size_t kept = 0;
    weft::Launch a = weft::workloads::compact(tasks, values, std::span(values), kept, {.after = {filled}});
    auto found = gpu.pinned_buffer<std::size_t>(1);
    weft::Launch b = weft::workloads::repeats(gpu, keys.span(), indices.span(), found.data(), {.after = {sorted}});
    expect(on_host(indices)[0] == 1 && *found.data() == 1 && kept == 2 && values[1] == 9);
  }

  void sorts() {
    Floats numbers{2, -1};
    const auto depths = on_device(Floats{3, 1, 2});
    const auto ids = on_device(Whole{0, 1, 2});
    const auto sorted_ids = gpu.device_buffer<std::uint32_t>(3);
    weft::Launch on_cpu = weft::workloads::sort<float>(tasks, numbers, numbers, {.after = {load}});
    weft::Launch on_gpu = weft::workloads::sort_by_key<float>(
        gpu, depths.span(), depths.span(), ids.span(), sorted_ids.span(), {.name = "by depth", .after = {upload}});
    expect(on_host(sorted_ids) == Whole{1, 2, 0} && numbers == Floats{-1, 2});

    const auto keys = on_device(Whole{9, 4, 6});
    const auto plan = weft::kernels::plan_device_sort({.keys = keys.span(), .sorted_keys = keys.span()}, gpu.ordinal());
    auto scratch = gpu.device_buffer<std::byte>(plan.scratch_bytes);
    weft::Launch sort = gpu.launch(
        [&](cudaStream_t stream) {
          for (const auto& step : plan.steps) step.enqueue(scratch.data(), stream);
        },
        {.name = "sort", .after = {upload}});
    expect(on_host(keys) == Whole{4, 6, 9});
  }

  void convolution() {
    const auto input = on_device(Floats(1080 * 1920, 1));
    const auto output = gpu.device_buffer<float>(input.size());
    const std::span image = input.span();
    const std::span result = output.span();
    const Floats weights(25, 1);
    weft::Launch blurred = weft::workloads::convolve(gpu, image, result, {1, 1080, 1920}, weights, {1, 5, 5},
                                                     {.name = "blur", .after = {uploaded}});
    const Floats sums = on_host(output);
    expect(sums.front() == 9 && sums[5 * 1920 + 5] == 25);
  }
};

}  // namespace

int main() {
  if (weft::cuda::device_count() == 0) return 77;
  first_example();
  weft::TaskSystem tasks;
  round_trip(tasks);
  Fragments fragments{tasks};
  fragments.replay();
  fragments.other_streams();
  fragments.scans();
  fragments.compaction();
  fragments.sorts();
  fragments.convolution();
}
