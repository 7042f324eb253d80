#pragma once

#include "interface/registry.hpp"

#include <gtest/gtest.h>

#include <array>

namespace weft::testing {

/// Takes a benchmark through what the harness does: poison must fail the check, and weft and its references pass it.
inline void expect_right_row(const workloads::Path& path, const workloads::Case& input, workloads::Context& context,
                             bool has_references = true) {
  SCOPED_TRACE(input.algorithm + " of " + std::to_string(input.size) + " " + input.type +
               (input.arguments.has("--inclusive") ? ", inclusive, under " : ", exclusive, under ") +
               std::string(to_string(context.tasks.variant())));
  const auto benchmark = path.make(input, context);
  const auto verdict = [&] { return benchmark->check(context).value_or("right"); };
  benchmark->poison(context);
  EXPECT_TRUE(verdict() != "right" || input.size == 0);
  for (int run = 0; run < 2; ++run) static_cast<void>(benchmark->run(context));
  EXPECT_EQ(verdict(), "right");

  const auto references = benchmark->references(context.tasks.variant());
  EXPECT_EQ(!references.empty(), has_references);
  for (const workloads::Reference& reference : references) {
    benchmark->poison(context);
    static_cast<void>(reference.run());
    EXPECT_EQ(verdict(), "right") << reference.name;
  }
  for (const workloads::Reference& limit : benchmark->limits()) EXPECT_GE(limit.run().ms, 0) << limit.name;
  EXPECT_EQ(context.tasks.missing_edges(), 0U);
}

/// Every algorithm and type of `test`, with the kinds and block sizes taking turns.
inline void expect_right_rows(const workloads::Test& test, std::uint64_t size, workloads::Context& context) {
  const workloads::Path& path = context.gpu == nullptr ? test.cpu : test.cuda;
  std::uint64_t turn = size;
  for (const workloads::Algorithm& algorithm : path.algorithms) {
    for (const std::string& type : test.types.empty() ? std::vector<std::string>{""} : test.types) {
      workloads::Case input{.algorithm = algorithm.name, .type = type, .size = size, .threads = 3};
      if (++turn % 2 == 0) input.arguments.set("--inclusive", "true");
      input.arguments.set("--block-size", std::array{"16", "100", "1024"}[turn % 3]);
      expect_right_row(path, input, context);
    }
  }
}

}  // namespace weft::testing
