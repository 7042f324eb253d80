#include "kernels/scan/expected_scan.hpp"
#include "kernels/scan/tile_size.hpp"
#include "support/gpu.hpp"
#include "support/gpu_timing.hpp"

#include <weft/kernels/scan_cuda.hpp>

namespace weft::testing {
namespace {

using workloads::ReferenceStream;

/// A stream with prepared scratch for up to `most` elements of any type.
class Scanner {
 public:
  Scanner(cuda::Device& gpu, std::size_t most)
      : scratch_(gpu.device_buffer<std::byte>(kernels::scan_scratch_bytes<std::uint64_t>(most))) {
    cudaMemsetAsync(scratch_.data(), 0x55, scratch_.size(), stream());
    kernels::prepare_scan_scratch(scratch(), stream());
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] std::span<std::byte> scratch() const { return scratch_.span(); }

  template <class T>
  [[nodiscard]] cuda::DeviceBuffer<T> upload(cuda::Device& gpu, const std::vector<T>& values) const {
    auto buffer = gpu.device_buffer<T>(values.size());
    cudaMemcpyAsync(buffer.data(), values.data(), buffer.span().size_bytes(), cudaMemcpyHostToDevice, stream());
    stream_.synchronize();
    return buffer;
  }

  template <class T>
  [[nodiscard]] std::vector<T> download(const cuda::DeviceBuffer<T>& buffer) const {
    std::vector<T> values(buffer.size());
    cudaMemcpyAsync(values.data(), buffer.data(), buffer.span().size_bytes(), cudaMemcpyDeviceToHost, stream());
    stream_.synchronize();
    return values;
  }

  template <class T>
  void scan_in_place(const cuda::DeviceBuffer<T>& buffer) const {
    kernels::scan(buffer.span(), buffer.span(), ScanKind::inclusive, scratch(), stream());
  }

  template <class T>
  [[nodiscard]] ::testing::AssertionResult scans(cuda::Device& gpu, Placement at, ScanKind kind) const {
    const std::vector<T> before = exactly_summable<T>(at.array_size());
    const auto array = upload(gpu, before);
    kernels::scan(at.input(array.data()), at.output(array.data()), kind, scratch(), stream());
    return same_elements(download(array), at.scanned(before, kind))
           << "; " << at << " of " << sizeof(T) << " bytes, inclusive: " << (kind == ScanKind::inclusive);
  }

 private:
  cuda::DeviceBuffer<std::byte> scratch_;
  ReferenceStream stream_;
};

std::vector<std::uint32_t> scanned_repeatedly(std::vector<std::uint32_t> values, int times) {
  for (int i = 0; i < times; ++i) values = expected_scan<std::uint32_t>(values, ScanKind::inclusive);
  return values;
}

template <class T>
class GpuTileScan : public ::testing::Test {};
TYPED_TEST_SUITE(GpuTileScan, ScannedTypes, );

TYPED_TEST(GpuTileScan, MatchesTheStandardLibraryAroundEveryEdge) {
  SKIP_WITHOUT_GPU();
  using T = TypeParam;
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  const std::size_t tile = tile_size_from(kernels::scan_scratch_bytes<T>);
  const Scanner scanner(gpu, 4 * tile);
  for (const std::size_t edge : {std::size_t{1}, std::size_t{4}, std::size_t{128}, tile / 8, tile, 3 * tile}) {
    for (const std::size_t size : {edge - 1, edge, edge + 1}) {
      ASSERT_TRUE(scanner.scans<T>(gpu, Placement::apart(size, 0, 0), ScanKind::exclusive));
      ASSERT_TRUE(scanner.scans<T>(gpu, Placement::apart(size, 1, 0), ScanKind::inclusive));
      ASSERT_TRUE(scanner.scans<T>(gpu, Placement::apart(size, 2, 31), ScanKind::exclusive));
      ASSERT_TRUE(scanner.scans<T>(gpu, Placement::in_place(size, 1), ScanKind::inclusive));
    }
  }
}

TYPED_TEST(GpuTileScan, IsRightWithEnoughTilesToPrefetch) {
  SKIP_WITHOUT_GPU();
  using T = TypeParam;
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  const std::size_t size = prefetching_tiles * tile_size_from(kernels::scan_scratch_bytes<T>) + 5;
  const Scanner scanner(gpu, size);
  ASSERT_TRUE(scanner.scans<T>(gpu, Placement::in_place(size, 1), ScanKind::inclusive));
  ASSERT_TRUE(scanner.scans<T>(gpu, Placement::apart(size, 1, 0), ScanKind::exclusive));
}

TEST(GpuScanScratch, ServesOtherSizesAndTypesWithLongLookBacks) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  const std::size_t size = 140 * tile_size_from(kernels::scan_scratch_bytes<std::uint64_t>) + 5;
  const Scanner scanner(gpu, size);
  ASSERT_TRUE(scanner.scans<std::uint64_t>(gpu, Placement::in_place(size, 0), ScanKind::exclusive));
  ASSERT_TRUE(scanner.scans<std::uint32_t>(gpu, Placement::in_place(3, 0), ScanKind::exclusive));
  ASSERT_TRUE(scanner.scans<float>(gpu, Placement::in_place(size, 3), ScanKind::exclusive));
  ASSERT_TRUE(scanner.scans<std::uint32_t>(gpu, Placement::apart(size, 0, 0), ScanKind::inclusive));
}

TEST(GpuScanScratch, ServesAReplayedGraph) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  const auto values = exactly_summable<std::uint32_t>(200'000);
  const Scanner scanner(gpu, values.size());
  const auto buffer = scanner.upload(gpu, values);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(scanner.stream(), cudaStreamCaptureModeThreadLocal), cudaSuccess);
  scanner.scan_in_place(buffer);
  ASSERT_EQ(cudaStreamEndCapture(scanner.stream(), &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&replay, graph, 0), cudaSuccess);
  for (int i = 0; i < 4; ++i) ASSERT_EQ(cudaGraphLaunch(replay, scanner.stream()), cudaSuccess);
  EXPECT_TRUE(same_elements(scanner.download(buffer), scanned_repeatedly(values, 4)));
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

TEST(GpuScanScratch, TwoOfThemServeTwoStreamsAtOnce) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  const std::array values{exactly_summable<std::uint32_t>(500'000), exactly_summable<std::uint32_t>(400'001)};
  const std::array scanners{Scanner(gpu, values[0].size()), Scanner(gpu, values[1].size())};
  const std::array buffers{scanners[0].upload(gpu, values[0]), scanners[1].upload(gpu, values[1])};
  constexpr int rounds = 6;
  for (int i = 0; i < 2 * rounds; ++i) scanners[i % 2].scan_in_place(buffers[i % 2]);
  for (const int i : {0, 1}) {
    EXPECT_TRUE(same_elements(scanners[i].download(buffers[i]), scanned_repeatedly(values[i], rounds)));
  }
}

TEST(GpuFloatScan, StaysWithinItsStatedErrorAndLeavesSumsBeforeAMissingValueAlone) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  std::vector<float> values = fractions(600'000);
  const Scanner scanner(gpu, values.size());
  values[500'001] = std::numeric_limits<float>::quiet_NaN();
  const auto buffer = scanner.upload(gpu, values);
  scanner.scan_in_place(buffer);
  const std::vector<float> sums = scanner.download(buffer);
  values.resize(500'001);
  EXPECT_TRUE(within_stated_error(sums, values));
  EXPECT_TRUE(std::all_of(sums.begin() + 500'001, sums.end(), [](float sum) { return std::isnan(sum); }));
}

TEST(DeviceScan, RefusesWrongSizesAndScratchBeforeItTouchesTheDevice) {
  std::vector<float> values(100);
  const std::span<float> all(values);
  alignas(16) std::array<std::byte, 1024> bytes{};
  const std::span<std::byte> scratch(bytes);
  const auto scan = [&](std::span<float> output, std::span<std::byte> with) {
    kernels::scan(all, output, ScanKind::exclusive, with, nullptr);
  };
  EXPECT_THROW(scan(all.first(99), scratch), std::invalid_argument);
  EXPECT_THROW(scan(all, scratch.first(kernels::scan_scratch_bytes<float>(100) - 1)), std::invalid_argument);
  EXPECT_THROW(scan(all, scratch.subspan(8)), std::invalid_argument);
}

}  // namespace
}  // namespace weft::testing
