#include "benchmarks/pipeline/options.hpp"
#include "interface/registry.hpp"

namespace weft::workloads::pipeline {

void add_to(Registry& registry) {
  registry.tests.push_back({
      .name = "pipeline",
      .summary = "Files parsed on the CPU, filtered and sorted on the GPU, and summarised on the CPU",
      .size_unit = "files",
      .options = {{"--lines", "The mean number of lines in a file", "250k"}},
      // It implies no size, but a bad value is to be refused without a GPU too.
      .implied_size = [](const Arguments& arguments) -> std::optional<std::uint64_t> {
        if (arguments.has("--lines")) mean_lines_of(arguments);
        return std::nullopt;
      },
      .cuda = {{{"overlapped"}}, {256}, {32}},
  });
}

}  // namespace weft::workloads::pipeline
