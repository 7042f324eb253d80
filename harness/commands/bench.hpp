#pragma once

#include "cli/subcommand.hpp"
#include "files/output_file.hpp"
#include "machine/machine.hpp"
#include "machine/session.hpp"
#include "measuring/verdict.hpp"

#include <optional>
#include <span>
#include <vector>

namespace weft::harness {

/// What `run` and `sweep` share: the machine, `--repeat` and `--json`.
class Bench {
 public:
  [[nodiscard]] static std::vector<workloads::Option> flags();

  /// Throws InputError for a bad flag, or a file that cannot be written.
  explicit Bench(const Invocation& invocation);

  [[nodiscard]] const Machine& machine() const noexcept { return machine_; }
  /// Its `out` is standard error if a file takes standard output.
  [[nodiscard]] const Console& console() const noexcept { return console_; }

  [[nodiscard]] std::vector<Measurement> measure(const Job& job) const;
  /// Writes `--json`, if it was given.
  void save(std::span<const Result> results);

 private:
  Options options_;
  Console console_;
  std::optional<std::size_t> repeat_;
  Machine machine_;
  std::optional<workloads::OutputFile> json_;
  /// The pools of device and pinned memory last as long as some Device does, and each turn has its own.
  Session pool_keeper_;
};

[[nodiscard]] bool has_row(std::span<const Result> results, Verdict verdict);

}  // namespace weft::harness
