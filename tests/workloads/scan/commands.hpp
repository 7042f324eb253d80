#pragma once

// What the commands scan, compact and repeats must do on either device.

#include "interface/errors.hpp"
#include "interface/registry.hpp"
#include "support/command.hpp"
#include "support/scratch_folder.hpp"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

namespace weft::testing {

/// Runs one command from file to file.
class VectorCommand {
 public:
  VectorCommand(const char* name, std::string algorithm, workloads::Context& context)
      : name_(name), algorithm_(std::move(algorithm)), context_(context) {}

  /// The output file after a run on `input`.
  std::string operator()(const std::string& input, Flags flags = {}) const {
    folder_.write("in.txt", input);
    flags.insert(
        {{"--input", folder_.path("in.txt")}, {"--output", folder_.path("out.txt")}, {"--algorithm", algorithm_}});
    call_command(name_, context_, flags);
    return output();
  }

  void expect_refusals_to_keep_the_output() const {
    const std::string earlier = (*this)("4 4 0 7");
    EXPECT_THROW((*this)("1\n2\nthree\n4\n"), workloads::InputError);
    EXPECT_THROW((*this)("1\n3000000000\n"), workloads::InputError);
    EXPECT_THROW((*this)("1 2\n3 4\n"), workloads::InputError);
    EXPECT_THROW((*this)("1", {{"--algorithm", "fastest"}}), workloads::InputError);
    EXPECT_EQ(output(), earlier);
  }

  [[nodiscard]] std::string output() const { return folder_.read("out.txt"); }

 private:
  const char* name_;
  std::string algorithm_;
  workloads::Context& context_;
  ScratchFolder folder_;
};

inline void expect_right_scan_command(workloads::Context context) {
  for (const char* algorithm : {"tuned", "work-efficient", "naive", "doubling"}) {
    SCOPED_TRACE(algorithm);
    const VectorCommand scan("scan", algorithm, context);
    EXPECT_EQ(scan("3, 1, -7, 0, 4"), "0\n3\n4\n-3\n-3\n");
    EXPECT_EQ(scan("5"), "0\n");
    EXPECT_EQ(scan("2147483647\n1\n", {{"--inclusive", ""}}), "2147483647\n-2147483648\n");
    EXPECT_EQ(scan("2147483647\n1\n", {{"--inclusive", ""}, {"--type", "int64"}}), "2147483647\n2147483648\n");
    EXPECT_EQ(scan("0.5 0.25 1", {{"--inclusive", ""}, {"--type", "double"}}), "0.5\n0.75\n1.75\n");
    scan.expect_refusals_to_keep_the_output();
  }
}

inline void expect_right_compaction_commands(workloads::Context context) {
  for (const char* algorithm : {"tuned", "scan"}) {
    SCOPED_TRACE(algorithm);
    const VectorCommand compact("compact", algorithm, context);
    EXPECT_EQ(compact("0 3 0 0 -2 1 0"), "3\n-2\n1\n");
    EXPECT_EQ(compact("0 0"), "");
    EXPECT_EQ(compact("-0.0 0.5 0", {{"--type", "float"}}), "0.5\n");
    compact.expect_refusals_to_keep_the_output();

    const VectorCommand repeats("repeats", algorithm, context);
    EXPECT_EQ(repeats("1 2 2 1 1 1 3 5 3 3"), "1\n3\n4\n8\n");
    EXPECT_EQ(repeats("0"), "");
    EXPECT_EQ(repeats("1 4294967297 4294967297", {{"--type", "uint64"}}), "1\n");
    repeats.expect_refusals_to_keep_the_output();
  }
}

}  // namespace weft::testing
