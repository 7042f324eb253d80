#include "output/json.hpp"

#include "records/overview.hpp"

#include <nlohmann/json.hpp>

#include <array>

namespace weft::harness {
namespace {

using Json = nlohmann::ordered_json;

/// In the order of Verdict.
constexpr std::array statuses{"ok", "slow", "ok", "failed", "skipped"};

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

template <class Field>
Json by_name(const std::vector<Timing>& timings, const Field& field) {
  Json object = Json::object();
  for (const Timing& timing : timings) object[timing.name] = field(timing);
  return object;
}

Json details_of(const Timing& timing) {
  Json object = Json::object();
  for (const auto& [name, value] : timing.details) object[name] = value;
  return object;
}

Json machine_json(const Machine& machine) {
  Json gpus = Json::array();
  for (const Gpu& gpu : machine.gpus.found) {
    gpus.push_back({{"name", gpu.name},
                    {"multiprocessors", gpu.multiprocessors},
                    {"memory_bytes", gpu.memory_bytes},
                    {"capability", gpu.capability}});
  }
  return {{"cpu", machine.cpu},
          {"instruction_set", machine.instruction_set},
          {"threads", machine.threads},
          {"memory_bytes", machine.memory_bytes},
          {"gpus", gpus},
          {"weft", machine.version},
          {"compiler", machine.compiler},
          {"vector_compiler", machine.vector_compiler},
          {"cuda", machine.cuda.empty() ? Json() : Json(machine.cuda)}};
}

Json job_json(const Job& job) {
  const workloads::Case& input = job.input;
  return {{"test", job.test->name},      {"algorithm", input.algorithm}, {"type", input.type},
          {"default", job.is_default},   {"textbook", job.is_textbook},  {"device", name_of(input.device)},
          {"threads", input.threads},    {"size", input.size},           {"quick", input.quick},
          {"fill", name_of(input.fill)}, {"seed", input.seed},           {"options", options_of(job)}};
}

Json row_json(const Job& job, const Row& row) {
  const Measurement& measured = row.measured;
  const auto if_timed = [&](double value) { return measured.setback ? Json() : Json(value); };
  Json json = job_json(job);
  json["family"] = family_of(job.test->name);
  json["runtime"] = to_string(measured.variant);
  json["status"] = statuses.at(static_cast<std::size_t>(row.verdict));
  json["reason"] = measured.setback ? Json(measured.setback->reason) : Json();
  json["ms"] = if_timed(measured.weft.ms);
  json["cpu_ms"] = if_timed(measured.weft.cpu_ms);
  json["spread"] = or_null(measured.weft.spread);
  json["samples"] = measured.weft.samples;
  json["ratio"] = or_null(row.ratio);
  json["baseline_ms"] = or_null(row.baseline_ms);
  json["gb_per_s"] = or_null(row.gb_per_s);
  json["gflops"] = or_null(row.gflops);
  json["details"] = details_of(measured.weft);
  json["limits"] = by_name(measured.limits, [](const Timing& timing) { return timing.ms; });
  json["references"] = by_name(measured.references, [](const Timing& timing) { return timing.ms; });
  json["reference_cpu_ms"] = by_name(measured.references, [](const Timing& timing) { return timing.cpu_ms; });
  json["reference_spread"] = by_name(measured.references, [](const Timing& timing) { return or_null(timing.spread); });
  json["reference_details"] = by_name(measured.references, details_of);
  json["estimates"] = Json::array();
  json["plain_baselines"] = Json::array();
  for (const Timing& reference : measured.references) {
    if (is_baseline(reference)) json["plain_baselines"].push_back(reference.name);
    if (reference.is_estimate) json["estimates"].push_back(reference.name);
  }
  json["notes"] = measured.notes;
  json["others_cores"] = measured.others_cores;
  json["busy"] = measured.others_cores >= busy_cores;
  return json;
}

}  // namespace

std::string json_report(const Machine& machine, std::span<const Result> results) {
  Json rows = Json::array();
  for (const Result& result : results) {
    for (const Row& row : result.rows) rows.push_back(row_json(result.job, row));
  }
  const Json report{{"format", 1}, {"machine", machine_json(machine)}, {"rows", rows}};
  return report.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace weft::harness
