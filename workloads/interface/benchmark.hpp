#pragma once

#include "arguments.hpp"
#include "context.hpp"

#include <weft/options.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace weft::workloads {

/// The input that `--fill` asks for.
enum class Fill : std::uint8_t { random, ones };

/// What a benchmark is to compute. The variant is not part of it: one benchmark serves the rows of all four.
struct Case {
  DeviceKind device = DeviceKind::cpu;
  std::string algorithm{};
  std::string type{};
  std::uint64_t size = 0;
  Fill fill = Fill::random;
  std::uint64_t seed = 1;
  std::size_t threads = 1;
  bool quick = false;
  Arguments arguments{};  ///< The test's own options.
};

/// One timed run.
struct Sample {
  double ms = 0;
  /// Further figures for the row, such as {"kernel ms", 0.2} or {"threads used", 16}. The harness shows their medians.
  std::vector<std::pair<std::string, double>> details{};
};

/// Code that does not use weft, timed on the benchmark's input.
struct Reference {
  std::string name;
  std::function<Sample()> run;
  /// It writes the benchmark's own output, so the harness poisons and checks that around it too.
  bool is_checked = true;
  /// It does a share of the work, which its name states, and scales the time.
  bool is_estimate = false;
};

/// What one run moves and computes, for GB/s and GFLOPS. Zero is not shown.
struct Work {
  double bytes = 0;
  double flops = 0;
};

/// A Case with its input and output in memory.
///
/// Each call may get another TaskSystem and Device, so a benchmark keeps neither. It may keep buffers.
class Benchmark {
 public:
  virtual ~Benchmark() = default;

  /// Fills the output with values that no correct run leaves, and restores input that a run overwrites.
  virtual void poison(Context& context) = 0;
  /// Does the work on weft and returns when it is done. It times itself, so that set-up stays out: see
  /// support/timing.hpp. It must give the right output when called again without `poison`.
  [[nodiscard]] virtual Sample run(Context& context) = 0;
  /// What is wrong with the output, if anything.
  [[nodiscard]] virtual std::optional<std::string> check(Context& context) = 0;

  /// What the row of `variant` stands beside. Equal names mean equal code, which the harness may time once.
  [[nodiscard]] virtual std::vector<Reference> references(Variant /*variant*/) { return {}; }
  /// Floors, such as a plain copy of as many bytes. They are shown, and neither checked nor judged against.
  [[nodiscard]] virtual std::vector<Reference> limits() { return {}; }
  [[nodiscard]] virtual Work work() const { return {}; }
};

}  // namespace weft::workloads
