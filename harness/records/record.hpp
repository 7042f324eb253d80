#pragma once

#include "measuring/verdict.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::harness {

/// A row as `--json` keeps it, with no tie to this build's tests.
struct Record {
  std::string test{};
  std::string algorithm{};
  std::string type{};
  std::string device{};
  std::string runtime{};
  std::uint64_t threads = 0;
  std::uint64_t size = 0;
  bool quick = false;
  bool is_default = false;
  std::string fill{};
  std::uint64_t seed = 0;
  std::map<std::string, std::string> options{};

  Verdict verdict = Verdict::none;
  std::string reason{};
  std::optional<double> ms{};
  std::optional<double> baseline_ms{};
  std::vector<Timing> references{};  ///< Only their names, medians and whether they are estimates.
  std::vector<std::string> notes{};
  double others_cores = 0;
};

/// What it was judged against: the saved time, or else the fastest reference.
[[nodiscard]] std::optional<Timing> rival_of(const Record& record);

/// The values of the test's own options.
[[nodiscard]] std::map<std::string, std::string> options_of(const Job& job);
[[nodiscard]] Record record_of(const Job& job, const Row& row);
[[nodiscard]] std::vector<Record> records_of(std::span<const Result> results);

}  // namespace weft::harness
