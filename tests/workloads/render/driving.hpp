#pragma once

// Drives the renderer's tests and command as the program does.

#include "interface/registry.hpp"
#include "render/bench/benchmark_input.hpp"
#include "support/command.hpp"
#include "support/scratch_folder.hpp"

#include <gtest/gtest.h>

#include <sstream>
#include <string>

namespace weft::testing {

/// Runs every quick row of one device, and its references, with the output poisoned and checked around each.
inline void expect_quick_rows_correct(workloads::Context& context, std::uint64_t side) {
  using namespace workloads;
  const bool on_gpu = context.gpu != nullptr;
  Registry registry = built_in_workloads();
  for (const render::SceneTest& drawn : render::scene_tests()) {
    const Path& path = on_gpu ? registry.test(drawn.name).cuda : registry.test(drawn.name).cpu;
    for (const Algorithm& algorithm : path.algorithms) {
      SCOPED_TRACE(drawn.name + " by " + algorithm.name + " under " + std::string(to_string(context.tasks.variant())));
      const Case wanted{.device = on_gpu ? DeviceKind::cuda : DeviceKind::cpu,
                        .algorithm = algorithm.name,
                        .size = algorithm.name == "per-pixel" ? 17 : side,
                        .threads = context.tasks.threads(),
                        .quick = true};
      const auto benchmark = path.make(wanted, context);
      benchmark->poison(context);
      EXPECT_NE(benchmark->check(context), std::nullopt);
      for (int repeat = 0; repeat < 2; ++repeat) {
        static_cast<void>(benchmark->run(context));
        EXPECT_EQ(benchmark->check(context), std::nullopt);
      }
      if (!algorithm.is_textbook) continue;
      const Reference reference = benchmark->references(context.tasks.variant()).at(0);
      benchmark->poison(context);
      reference.run();
      EXPECT_EQ(benchmark->check(context), std::nullopt) << reference.name;
    }
  }
}

/// A folder for the command's files, removed afterwards.
class RenderFolder : public ::testing::Test {
 protected:
  /// Runs `run` with the command's defaults under `given`. The output's name is taken to lie in the folder.
  bool render(const workloads::Command::Run& run, workloads::Context context, Flags given) {
    given["--output"] = folder.path(given.at("--output"));
    return run(arguments_with_defaults(command.options, std::move(given)), context, printed);
  }

  ScratchFolder folder;
  workloads::Command command = workloads::built_in_workloads().command("render");
  std::ostringstream printed;
};

}  // namespace weft::testing
