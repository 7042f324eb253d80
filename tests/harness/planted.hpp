#pragma once

#include "interface/registry.hpp"
#include "support/scratch_folder.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

namespace weft::harness {

/// How a planted test behaves. Its output is one number, and its times are made up.
struct Plant {
  /// A run on weft, which gives the output. 42 is right; with nothing, the output is left as it was.
  std::function<std::optional<int>(workloads::Context&)> compute = [](workloads::Context&) { return 42; };
  std::function<workloads::Sample()> sample = [] { return workloads::Sample{10}; };
  std::function<std::vector<workloads::Reference>(int& output)> references = [](int& output) {
    return std::vector{reference("peer", 10, output)};
  };
  std::vector<workloads::Reference> limits{};
  workloads::Work work{};
  std::function<void()> on_make = [] {};

  /// One that is right.
  [[nodiscard]] static workloads::Reference reference(std::string name, double ms, int& output);
};

/// Runs the whole program on planted tests, and unsets the variables that these tests set.
class Program : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override { SetUp(); }

  /// Adds a test with one algorithm on the CPU.
  workloads::Test& add_test(const std::string& name, Plant plant = {});

  /// Returns the exit status, and leaves what was written in `out` and `err`.
  int weft(const std::vector<std::string>& args);
  /// `weft run ARGS --json ...`
  int run(std::vector<std::string> args);
  /// For each row of the last `run`, the values of `fields` as JSON, with spaces between and strings unquoted.
  [[nodiscard]] std::vector<std::string> rows(const std::vector<std::string>& fields) const;
  /// The program says `message` in one line, has done no work, and ends with status 2.
  void expect_refusal(const std::vector<std::string>& args, const std::string& message);

  workloads::Registry registry;
  std::vector<workloads::Case> made;
  testing::ScratchFolder folder;
  bool is_terminal = false;
  std::string out;
  std::string err;
};

}  // namespace weft::harness
