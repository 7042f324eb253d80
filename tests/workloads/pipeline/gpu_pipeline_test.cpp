#include "benchmarks/pipeline/pipeline.hpp"
#include "interface/registry.hpp"
#include "support/gpu.hpp"
#include "support/scratch_folder.hpp"
#include "support/variants.hpp"

#include <gmock/gmock.h>

namespace weft::testing {
namespace {

TEST(GpuPipeline, RowsAndReferencesPassTheirChecks) {
  SKIP_WITHOUT_GPU();
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    cuda::Device gpu(tasks);
    workloads::Context context{tasks, &gpu};
    // With a mean of 1, some files are empty and some hold only a failure.
    for (const auto& [files, lines] : {std::pair{1U, "0"}, {24U, "1"}, {7U, "20k"}}) {
      SCOPED_TRACE(std::string(to_string(variant)) + ", " + lines + " lines");
      workloads::Case setup{.size = files, .threads = 2};
      setup.arguments.set("--lines", lines);
      const auto benchmark = workloads::built_in_workloads().test("pipeline").cuda.make(setup, context);
      auto sides = benchmark->references(variant);
      sides.push_back({"weft", [&] { return benchmark->run(context); }});
      for (const workloads::Reference& side : sides) {
        benchmark->poison(context);
        EXPECT_TRUE(benchmark->check(context));
        side.run();
        EXPECT_EQ(benchmark->check(context).value_or(""), "") << side.name;
      }
    }
  }
}

TEST(GpuPipeline, ABadFileFailsTheRunWithItsLineAndLeavesTheSystemUsable) {
  SKIP_WITHOUT_GPU();
  const ScratchFolder folder;
  folder.write("good.txt", "9\n0\n5\n5\n");
  folder.write("bad.txt", "1\nslow\n");
  std::vector<std::filesystem::path> logs(6, folder.path("good.txt"));
  logs.back() = folder.path("bad.txt");
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    cuda::Device gpu(tasks);
    std::vector<latency::Lane> lanes;
    while (lanes.size() < 2) lanes.emplace_back(gpu, 4);
    EXPECT_THAT([&] { latency::Pipeline(tasks, gpu, logs).run(lanes); },
                ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("bad.txt, line 2")));
    EXPECT_EQ(latency::Pipeline(tasks, gpu, std::span(logs).first(5)).run(lanes),
              std::vector(5, latency::Summary{3, 2, 19, 5, 9}));
  }
}

}  // namespace
}  // namespace weft::testing
