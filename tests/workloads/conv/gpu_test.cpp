#include "interface/errors.hpp"
#include "support/gpu_fixture.hpp"
#include "support/variants.hpp"
#include "workloads/conv/cases.hpp"

#include <weft/workloads/conv_cuda.hpp>

#include <deque>

namespace weft::testing {
namespace {

using workloads::conv::Method;

/// A case on the device. Its input and its output each lie between two guards of NaN, and start `shift` floats past an
/// aligned address.
class OnDevice {
 public:
  OnDevice(cuda::Device& gpu, ConvCase& on_host, std::size_t input_shift = 0, std::size_t output_shift = 0)
      : on_host_(on_host),
        stride_((on_host.input.size() / guard + 3) * guard),
        memory_(gpu.device_buffer<float>(2 * stride_)) {
    input = memory_.span().subspan(guard + input_shift, on_host.input.size());
    output = memory_.span().subspan(stride_ + guard + output_shift, input.size());
    std::vector<float> all(memory_.size(), not_a_number);
    std::ranges::copy(on_host.input, all.begin() + (input.data() - memory_.data()));
    cuda::check(cudaMemcpy(memory_.data(), all.data(), all.size() * sizeof(float), cudaMemcpyDefault), "uploading");
    cuda::check(cudaStreamSynchronize(nullptr), "uploading");
  }

  [[nodiscard]] kernels::ConvOperands operands() const {
    return {input, on_host_.problem.sides, on_host_.filter, on_host_.problem.filter_sides, output};
  }

  /// Brings the output into the case, and expects that nothing around it was written.
  void fetch() const {
    std::vector<float> half(stride_);
    const float* start = memory_.data() + stride_;
    cuda::check(cudaMemcpy(half.data(), start, stride_ * sizeof(float), cudaMemcpyDefault), "downloading");
    const auto fetched = std::span(half).subspan(output.data() - start, output.size());
    std::ranges::copy(fetched, on_host_.output.begin());
    std::ranges::fill(fetched, not_a_number);
    EXPECT_TRUE(std::ranges::all_of(half, [](float value) { return std::isnan(value); }));
  }

  std::span<float> input;
  std::span<float> output;

 private:
  static constexpr std::size_t guard = 1024;

  ConvCase& on_host_;
  std::size_t stride_;
  cuda::DeviceBuffer<float> memory_;
};

class GpuConv : public GpuFixture {
 protected:
  void compute(ConvCase& on_host, Method method, std::size_t input_shift = 0, std::size_t output_shift = 0) {
    const OnDevice on_device(*gpu, on_host, input_shift, output_shift);
    tasks.wait(workloads::conv::launch(*gpu, method, on_device.operands()));
    on_device.fetch();
  }

  void expect_both_methods_right(const Problem& problem) {
    ConvCase tuned(problem);
    ConvCase naive(problem);
    compute(tuned, Method::tuned);
    compute(naive, Method::naive);
    EXPECT_TRUE(tuned.is_right());
    EXPECT_TRUE(naive.output == tuned.output) << "seed " << problem.seed;
  }
};

TEST_F(GpuConv, AwkwardSidesAgreeWithDouble) {
  for (const Problem& problem : awkward_problems()) expect_both_methods_right(problem);
}

TEST_F(GpuConv, TilesFarFromAnyEdgeAndDeepLayersAgreeWithDouble) {
  for (std::size_t k = 1; k <= kernels::conv_widest_filter; k += 2) {
    for (const std::size_t width : {400, 401}) expect_both_methods_right({{1, 150, width}, {1, k, k}, k});
  }
  for (const std::size_t k : {3, 5, 7}) {
    for (const std::size_t depth : {9, 19}) expect_both_methods_right({{depth, 70, 139 + depth / 19}, {k, k, k}, k});
  }
  expect_both_methods_right({{1031, 37, 68}, {3, 3, 3}});
}

TEST_F(GpuConv, LongThinInputsAgreeWithDouble) {
  expect_both_methods_right({{1, 1, 300'001}, {1, 5, 5}});
  expect_both_methods_right({{70'001, 2, 3}, {3, 3, 3}});
  // Longer than a grid may be.
  expect_both_methods_right({{65'536 * 64 + 1, 1, 1}, {3, 1, 1}});
}

TEST_F(GpuConv, TakesAnyAlignment) {
  for (const ConvSides taps : {ConvSides{1, 5, 5}, {5, 5, 5}, {13, 13, 13}}) {
    for (const auto& [input_shift, output_shift] : {std::pair{1, 0}, {0, 2}, {3, 3}}) {
      ConvCase shifted({{7, 9, 72}, taps});
      compute(shifted, Method::tuned, input_shift, output_shift);
      EXPECT_TRUE(shifted.is_right());
    }
  }
}

TEST_F(GpuConv, NaNSpreadsOnlyAsFarAsTheFilterReaches) {
  for (const ConvSides taps : {ConvSides{3, 1, 5}, {5, 5, 5}, {1, 9, 3}}) {
    ConvCase holed({{9, 20, 32}, taps});
    holed.input[(4 * 20 + 7) * 32 + 11] = not_a_number;
    compute(holed, Method::tuned);
    EXPECT_TRUE(holed.is_right());
  }
}

TEST_F(GpuConv, GivesTheValuesOfTheCpu) {
  if (kernels::best_instruction_set() < kernels::InstructionSet::avx2) GTEST_SKIP() << "no fused multiply-add";
  for (const ConvSides taps : {ConvSides{1, 7, 7}, {5, 5, 5}, {15, 15, 15}}) {
    ConvCase on_gpu({{16, 33, 70}, taps});
    ConvCase on_cpu = on_gpu;
    compute(on_gpu, Method::tuned);
    tasks.wait(workloads::conv::launch(tasks, Method::tuned, on_cpu.operands()));
    EXPECT_TRUE(on_gpu.output == on_cpu.output);
  }
}

// The launches are independent and start together, so they take different streams, and each is too small to fill a GPU.
TEST_F(GpuConv, DifferentFiltersRunAtOnce) {
  std::deque<ConvCase> cases;
  std::deque<OnDevice> on_device;
  for (const ConvSides taps : {ConvSides{7, 7, 7}, {13, 13, 13}}) {
    for (const std::uint64_t seed : {1, 2, 3}) {
      on_device.emplace_back(*gpu, cases.emplace_back(Problem{{16, 16, 40}, taps, seed}));
    }
  }
  Event start = tasks.event();
  for (const OnDevice& each : on_device) {
    const auto [input, sides, filter, taps, output] = each.operands();
    Launch last = start;
    for (int i = 0; i < 5; ++i)
      last = workloads::convolve(*gpu, input, output, listed(sides), filter, listed(taps), {.after = {last}});
  }
  start.set();
  tasks.sync();
  for (const OnDevice& each : on_device) each.fetch();
  for (const ConvCase& each : cases) EXPECT_TRUE(each.is_right());
}

TEST_F(GpuConv, AReplayKeepsTheRecordedWeights) {
  ConvCase recorded({{4, 9, 12}, {3, 3, 3}});
  const OnDevice on_device(*gpu, recorded);
  std::vector<float> filter = recorded.filter;
  const Graph graph = tasks.record(
      [&] { workloads::convolve(*gpu, on_device.input, on_device.output, {4, 9, 12}, filter, {3, 3, 3}); });
  std::ranges::fill(filter, not_a_number);
  tasks.wait(tasks.replay(graph));
  on_device.fetch();
  EXPECT_TRUE(recorded.is_right());
}

TEST_F(GpuConv, RefusesAFilterInDeviceMemory) {
  const auto memory = gpu->device_buffer<float>(9);
  const std::span<float> all = memory.span();
  const Launch launch = workloads::convolve(*gpu, all.first(3), all.last(3), {1, 1, 3}, all.subspan(3, 3), {1, 1, 3});
  EXPECT_THROW(tasks.wait(launch), std::invalid_argument);
}

TEST_F(GpuConv, TheCommandConvolvesAVolume) { ConvFolder().expect_right_volume(context); }

TEST_F(GpuConv, CudnnGivesTheSameResult) {
  for (const char* name : {"conv2d_k7", "conv3d_k5"}) {
    const auto benchmark =
        workloads::built_in_workloads().test(name).cuda.make({.algorithm = "tuned", .size = 37}, context);
    const workloads::Reference cudnn = benchmark->references(tasks.variant()).back();
    ASSERT_EQ(cudnn.name, "cuDNN");
    try {
      static_cast<void>(cudnn.run());  // Its trials write the output too.
    } catch (const workloads::Unavailable& error) {
      GTEST_SKIP() << error.what();
    }
    benchmark->poison(context);
    static_cast<void>(cudnn.run());
    EXPECT_EQ(benchmark->check(context), std::nullopt);
  }
}

TEST(GpuConvRows, EveryRowIsRight) {
  SKIP_WITHOUT_GPU();
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 3});
    cuda::Device gpu(tasks);
    workloads::Context context{tasks, &gpu};
    for (const std::uint64_t size : {0, 1, 37}) expect_right_conv_rows(size, context);
  }
}

}  // namespace
}  // namespace weft::testing
