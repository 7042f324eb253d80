#pragma once

#include "files/file_uses.hpp"
#include "interface/arguments.hpp"
#include "interface/context.hpp"
#include "interface/test.hpp"

#include <cstddef>
#include <deque>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace weft::workloads {

/// A command on the user's own files, such as `weft search`. The harness adds the flags that go everywhere.
struct Command {
  /// Writes results to the stream, and throws InputError for bad input. False means a wrong result: exit status 1.
  using Run = std::function<bool(const Arguments&, Context&, std::ostream&)>;

  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options{};
  ListFiles files{};
  /// Says whether `--device auto` should leave a GPU unused, as for an algorithm that only the CPU has.
  std::function<bool(const Arguments&)> prefers_cpu{};
  /// May change the options before the TaskSystem is made. `threads` is the count that they give as they are.
  std::function<void(Options&, std::size_t threads)> adjust_options{};
  Run cpu{};
  Run cuda{};  ///< Empty in a build without CUDA.
};

/// Every test and command, in the order of the table.
///
/// A workload `w` defines `w::add_to(Registry&)`, which describes it on both devices, and in its CUDA files
/// `w::add_cuda_to(Registry&)`, which fills in the CUDA functions.
struct Registry {
  std::deque<Test> tests;
  std::deque<Command> commands;

  /// Throws `std::out_of_range` if there is none of that name.
  [[nodiscard]] Test& test(std::string_view name);
  [[nodiscard]] Command& command(std::string_view name);
};

[[nodiscard]] Registry built_in_workloads();

}  // namespace weft::workloads
