#pragma once

#include "interface/arguments.hpp"
#include "interface/benchmark.hpp"
#include "interface/context.hpp"

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace weft::workloads {

struct Algorithm {
  std::string name;
  bool is_textbook = false;  ///< Its rows show a ratio and get no verdict.
};

/// A test's rows on one kind of device.
struct Path {
  std::vector<Algorithm> algorithms{};  ///< The default first. Empty if the test has no rows on this device.
  std::vector<std::uint64_t> sizes{};
  std::vector<std::uint64_t> quick_sizes{};
  /// Allocates and fills. It may throw InputError or Unavailable. Empty for CUDA in a build without it.
  std::function<std::unique_ptr<Benchmark>(const Case&, Context&)> make{};
};

/// A test of `weft run`.
struct Test {
  std::string name;
  std::string summary;
  std::string size_unit;             ///< What `--size` counts, such as "elements"; empty if the size is fixed.
  std::vector<std::string> types{};  ///< The default first. Empty if there is no choice.
  bool takes_fill = false;
  bool pools_only = false;  ///< It runs under `spin` and `sleep` alone.
  std::vector<Option> options{};
  /// The one size that the test's own options ask for, as a named dataset does. It may throw InputError.
  std::function<std::optional<std::uint64_t>(const Arguments&)> implied_size{};
  Path cpu{};
  Path cuda{};
};

/// A command on the user's own files, such as `weft search`. The harness adds the flags that go everywhere.
struct Command {
  /// Writes results to the stream, and throws InputError for bad input. False means a wrong result: exit status 1.
  using Run = std::function<bool(const Arguments&, Context&, std::ostream&)>;

  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options{};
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
