#include "records/record.hpp"

#include "cli/command_line.hpp"

#include <algorithm>

namespace weft::harness {

std::optional<Timing> rival_of(const Record& record) {
  if (!record.ms) return std::nullopt;
  if (record.baseline_ms) return Timing{.name = "baseline", .ms = *record.baseline_ms};
  if (record.references.empty()) return std::nullopt;
  return *std::ranges::min_element(record.references, {}, &Timing::ms);
}

std::map<std::string, std::string> options_of(const Job& job) {
  std::map<std::string, std::string> options;
  for (const workloads::Option& option : job.test->options) {
    const std::string key = key_of(option);
    if (job.input.arguments.has(key)) options[key] = job.input.arguments.text(key);
  }
  return options;
}

Record record_of(const Job& job, const Row& row) {
  const workloads::Case& input = job.input;
  const Measurement& measured = row.measured;
  return {.test = job.test->name,
          .algorithm = input.algorithm,
          .type = input.type,
          .device = std::string(name_of(input.device)),
          .runtime = std::string(to_string(measured.variant)),
          .threads = input.threads,
          .size = input.size,
          .quick = input.quick,
          .is_default = job.is_default,
          .fill = std::string(name_of(input.fill)),
          .seed = input.seed,
          .options = options_of(job),
          .verdict = row.verdict,
          .reason = measured.setback ? measured.setback->reason : "",
          .ms = measured.setback ? std::nullopt : std::optional(measured.weft.ms),
          .baseline_ms = row.baseline_ms,
          .references = measured.references,
          .notes = measured.notes,
          .others_cores = measured.others_cores};
}

std::vector<Record> records_of(std::span<const Result> results) {
  std::vector<Record> records;
  for (const Result& result : results) {
    for (const Row& row : result.rows) records.push_back(record_of(result.job, row));
  }
  return records;
}

}  // namespace weft::harness
