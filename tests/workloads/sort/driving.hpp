#pragma once

// The rows and the command, driven as the harness does, on the Context's device.

#include "interface/registry.hpp"
#include "support/command.hpp"
#include "support/rows.hpp"
#include "support/scratch_folder.hpp"

#include <gtest/gtest.h>

namespace weft::testing {

inline void expect_right_sort_rows(std::uint64_t size, workloads::Context& context) {
  workloads::Registry registry = workloads::built_in_workloads();
  const auto rows_of = [&](const char* test) {
    return context.gpu == nullptr ? registry.test(test).cpu : registry.test(test).cuda;
  };
  for (const bool has_values : {false, true}) {
    workloads::Case input{.algorithm = "tuned", .size = size, .threads = 3};
    if (has_values) input.arguments.set("--pairs", "true");
    expect_right_row(rows_of("sort_narrow"), input, context);
    for (const char* type : {"uint32", "int32", "float"}) {
      input.type = type;
      expect_right_row(rows_of("sort"), input, context);
    }
    input.algorithm = "split";
    input.arguments.set("--block-size", "48");
    expect_right_row(rows_of("sort"), input, context);
  }
}

/// Runs `weft sort --input keys -o sorted` and `options` in the folder.
inline void run_sort_command(const ScratchFolder& folder, workloads::Context& context, Flags options = {}) {
  options.try_emplace("--input", folder.path("keys"));
  options.try_emplace("--output", folder.path("sorted"));
  call_command("sort", context, options);
}

inline void expect_files_sorted(workloads::Context& context) {
  const ScratchFolder folder;
  const std::string moved = folder.path("moved");
  folder.write("keys", "3\n-2147483648\n3\n2147483647\n-1\n");
  folder.write("values", "10\n20\n5000000000\n40\n50\n");
  for (const char* algorithm : {"tuned", "split"}) {
    run_sort_command(folder, context, {{"--algorithm", algorithm}, {"--values-output", moved}});
    EXPECT_EQ(folder.take("sorted"), "-2147483648\n-1\n3\n3\n2147483647\n");
    EXPECT_EQ(folder.take("moved"), "1\n4\n0\n2\n3\n");
  }
  run_sort_command(folder, context,
                   {{"--values", folder.path("values")}, {"--values-type", "int64"}, {"--values-output", moved}});
  EXPECT_EQ(folder.take("moved"), "20\n50\n10\n5000000000\n40\n");

  folder.write("keys", "1.5\nnan\n0\n-inf\n-0.0\n-2.25\n");
  run_sort_command(folder, context, {{"--type", "float"}, {"--values-output", moved}});
  EXPECT_EQ(folder.take("moved"), "3\n5\n4\n2\n0\n1\n");

  folder.write("keys", "4294967295\n7\n");
  run_sort_command(folder, context, {{"--type", "uint32"}});
  EXPECT_EQ(folder.take("sorted"), "7\n4294967295\n");
}

}  // namespace weft::testing
