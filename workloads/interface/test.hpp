#pragma once

// This header and those that it includes are installed for plug-ins, so they name each other by relative paths.

#include "arguments.hpp"
#include "benchmark.hpp"
#include "context.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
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

}  // namespace weft::workloads
