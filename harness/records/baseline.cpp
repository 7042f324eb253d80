#include "records/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace weft::harness {
namespace {

/// Default inputs match even if a test has gained an option since.
bool is_same_case(const Record& a, const Record& b) {
  const auto what = [](const Record& r) {
    return std::tie(r.test, r.algorithm, r.type, r.device, r.runtime, r.size, r.quick);
  };
  const auto input = [](const Record& r) { return std::tie(r.fill, r.seed, r.options); };
  return what(a) == what(b) && ((a.is_default && b.is_default) || input(a) == input(b));
}

/// A run on another machine may have another thread count, but a sweep over threads has no stand-in for a missing one.
const Record* counterpart(const SavedRun& baseline, const Record& now) {
  std::vector<const Record*> same;
  for (const Record& then : baseline.records) {
    if (!is_same_case(then, now)) continue;
    if (then.threads == now.threads) return &then;
    same.push_back(&then);
  }
  return same.size() == 1 ? same.front() : nullptr;
}

std::string gpu_of(const Machine& machine) {
  return machine.gpus.found.empty() ? "none" : machine.gpus.found.front().name;
}

std::string memory_of(const Machine& machine) {
  return std::to_string(std::llround(static_cast<double>(machine.memory_bytes) / (1 << 30))) + " GiB";
}

}  // namespace

std::vector<std::string> hardware_differences(const Machine& then, const Machine& now) {
  std::vector<std::string> differences;
  const auto compare = [&](const std::string& subject, const std::string& before, const std::string& after) {
    if (before != after) differences.push_back(subject + ": " + before + " then, " + after + " now");
  };
  compare("CPU", then.cpu, now.cpu);
  compare("instruction set", then.instruction_set, now.instruction_set);
  compare("threads", std::to_string(then.threads), std::to_string(now.threads));
  compare("memory", memory_of(then), memory_of(now));
  if (!now.gpus.found.empty()) compare("GPU", gpu_of(then), gpu_of(now));
  return differences;
}

void hold_against(const SavedRun& baseline, Result& result) {
  for (Row& row : result.rows) {
    if (row.measured.setback) continue;
    const Record* then = counterpart(baseline, record_of(result.job, row));
    if (then == nullptr || then->ms.value_or(0) <= 0) {
      row.measured.notes.push_back("the baseline has no time for " + std::string(to_string(row.measured.variant)));
      continue;
    }
    row.baseline_ms = then->ms;
    row.fastest = Timing{.name = "baseline", .ms = *then->ms, .cpu_ms = NAN};
    row.ratio = row.measured.weft.ms / *then->ms;
    row.verdict = verdict_on(*row.ratio);
  }
}

}  // namespace weft::harness
