#include "support/gpu.hpp"
#include "kernels/scan/expected_scan.hpp"
#include "scan/bench/device_problem.hpp"
#include "support/rows.hpp"
#include "support/variants.hpp"
#include "workloads/scan/commands.hpp"

#include <weft/workloads/scan_cuda.hpp>

#include <numeric>

namespace weft::testing {
namespace {

namespace scan = workloads::scan;

TEST(GpuScanRows, AreRightForEveryAlgorithmAndType) {
  SKIP_WITHOUT_GPU();
  auto registry = workloads::built_in_workloads();
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
  cuda::Device gpu(tasks);
  workloads::Context context{tasks, &gpu};
  for (const std::uint64_t size : {0, 1, 12'002}) expect_right_rows(registry.test("scan"), size, context);
  expect_right_rows(registry.test("scan_passes"), 1021, context);
  for (const std::uint64_t size : {0, 1, 140'001}) expect_right_rows(registry.test("scan_host"), size, context);
}

TEST(GpuScanRows, AreRightUnderEveryVariantWithOneThread) {
  SKIP_WITHOUT_GPU();
  auto registry = workloads::built_in_workloads();
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 1, .check_deps = true});
    cuda::Device gpu(tasks);
    workloads::Context context{tasks, &gpu};
    expect_right_row(registry.test("scan").cuda, {.algorithm = "tuned", .type = "int32", .size = 50'000}, context);
    expect_right_row(registry.test("scan_passes").cuda, {.algorithm = "work-efficient", .type = "int32", .size = 999},
                     context);
    expect_right_row(registry.test("scan_host").cuda, {.algorithm = "tuned", .type = "int32", .size = 140'001},
                     context);
  }
}

TEST(GpuHugeScan, IsRightBeyond32BitIndices) {
  SKIP_WITHOUT_GPU();
  constexpr std::uint64_t size = (std::uint64_t{1} << 32) + 5;
  std::size_t free = 0;
  std::size_t total = 0;
  ASSERT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  if (free < 10 * size) GTEST_SKIP() << "needs 40 GiB of device memory";
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  workloads::Context context{tasks, &gpu};
  auto registry = workloads::built_in_workloads();
  for (const auto& [name, elements] : {std::pair{"scan", size}, {"compact", size}, {"repeats", UINT32_MAX}}) {
    const auto benchmark =
        registry.test(name).cuda.make({.algorithm = "tuned", .type = "int32", .size = elements}, context);
    benchmark->poison(context);
    static_cast<void>(benchmark->run(context));
    EXPECT_EQ(benchmark->check(context).value_or("right"), "right") << name;
  }
}

TEST(GpuPublicScan, TwoAtOnceWrapSignedExtremes) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::sleep, .threads = 3});
  cuda::Device gpu(tasks);
  std::vector narrow = extremes<std::int32_t>(300'001);
  std::vector wide = extremes<std::int64_t>(200'003);
  const std::pair expected{wrapping_inclusive_sums(narrow), wrapping_inclusive_sums(wide)};
  const auto narrow_there = gpu.device_buffer<std::int32_t>(narrow.size());
  const auto wide_there = gpu.device_buffer<std::int64_t>(wide.size());
  const Event start =
      tasks.event({.after = {gpu.upload(narrow, narrow_there.span()), gpu.upload(wide, wide_there.span())}});
  const auto scan_and_fetch = [&](auto there, auto& here) {
    gpu.download(there, std::span(here), {.after = {workloads::inclusive_scan(gpu, there, there, {.after = {start}})}});
  };
  scan_and_fetch(narrow_there.span(), narrow);
  scan_and_fetch(wide_there.span(), wide);
  start.set();
  tasks.sync();
  EXPECT_TRUE(same_elements(narrow, expected.first));
  EXPECT_TRUE(same_elements(wide, expected.second));
}

template <class T>
class GpuHostScan : public ::testing::Test {};
TYPED_TEST_SUITE(GpuHostScan, ScannedTypes, );

TYPED_TEST(GpuHostScan, CarriesAcrossChunksAndRoundTheSlots) {
  SKIP_WITHOUT_GPU();
  using T = TypeParam;
  TaskSystem tasks({.variant = Variant::sleep, .threads = 3});
  cuda::Device gpu(tasks);
  constexpr std::size_t chunk = (std::size_t{512} << 10) / sizeof(T);
  for (const Placement at : {Placement::apart(chunk - 1, 1, 2), Placement::apart(chunk, 0, 0),
                             Placement::apart(chunk + 1, 3, 0), Placement::in_place(9 * chunk + 7, 1)}) {
    const std::vector<T> before = exactly_summable<T>(at.array_size());
    std::vector<T> array(before.size());
    const Launch filled = tasks.launch(1, [&](std::size_t) { std::ranges::copy(before, array.begin()); });
    tasks.wait(workloads::exclusive_scan_host(tasks, gpu, at.input(array.data()), at.output(array.data()),
                                              {.after = {filled}}));
    ASSERT_TRUE(same_elements(array, at.scanned(before, ScanKind::exclusive))) << at;
  }
}

TEST(GpuPublicScan, CanBeRecordedAndReplayed) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::sleep, .threads = 3});
  cuda::Device gpu(tasks);
  std::vector<std::uint32_t> values = exactly_summable<std::uint32_t>(300'000);
  std::vector<std::uint32_t> expected = values;
  const Graph graph = tasks.record([&] { workloads::inclusive_scan_host(tasks, gpu, values, std::span(values)); });
  for (int i = 0; i < 3; ++i) {
    tasks.replay(graph);
    expected = expected_scan<std::uint32_t>(expected, ScanKind::inclusive);
  }
  tasks.sync();
  EXPECT_TRUE(same_elements(values, expected));
}

TEST(GpuScanCommand, ScansFiles) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
  cuda::Device gpu(tasks);
  expect_right_scan_command({tasks, &gpu});
}

TEST(GpuScanCheck, FindsOneWrongElementAtTheEnd) {
  SKIP_WITHOUT_GPU();
  using T = std::uint32_t;
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  const auto input = gpu.device_buffer<T>(30'000);
  const auto output = gpu.pinned_buffer<T>(input.size());
  const auto parts = gpu.device_buffer<scan::CheckedPart<T>>(scan::checked_parts);
  std::iota(output.span().begin(), output.span().end(), 0U);
  output.span().back() = 5;
  const Launch checked = gpu.launch([&](cudaStream_t stream) {
    scan::DeviceProblem<T>::fill(input.span(), {.is_ones = true}, stream);
    scan::DeviceProblem<T>::check(input.span(), output.span(), {}, parts.span(), stream);
  });
  std::vector<scan::CheckedPart<T>> report(parts.size());
  tasks.wait(gpu.download(parts.span(), std::span(report), {.after = {checked}}));
  std::vector<std::size_t> wrong;
  for (const auto& part : report) {
    if (part.first_wrong.index != scan::no_mismatch) wrong.push_back(part.first_wrong.index);
  }
  EXPECT_EQ(wrong, std::vector<std::size_t>{29'999});
}

}  // namespace
}  // namespace weft::testing
