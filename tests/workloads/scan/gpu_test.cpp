#include "support/gpu.hpp"
#include "scan/device_problem.hpp"
#include "support/variants.hpp"
#include "workloads/scan/rows.hpp"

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
}

TEST(GpuScanRows, AreRightUnderEveryVariantWithOneThread) {
  SKIP_WITHOUT_GPU();
  auto registry = workloads::built_in_workloads();
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 1});
    cuda::Device gpu(tasks);
    workloads::Context context{tasks, &gpu};
    expect_right_row(registry.test("scan").cuda, {.algorithm = "tuned", .type = "int32", .size = 50'000}, context);
    expect_right_row(registry.test("scan_passes").cuda, {.algorithm = "work-efficient", .type = "int32", .size = 999},
                     context);
  }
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
