#include "commands/bench.hpp"

#include "output/json.hpp"

#include <algorithm>

namespace weft::harness {
namespace {

using workloads::Arguments;
using workloads::DeviceKind;

constexpr std::uint64_t most_repeats = 1'000'000;

Console console_for(const Invocation& invocation) {
  const auto takes_output = [&](const char* flag) {
    return invocation.arguments.has(flag) && invocation.arguments.text(flag) == "-";
  };
  const Console& given = invocation.console;
  if (!takes_output("--json") && !takes_output("--csv")) return given;
  return {given.err, given.err, given.err_is_terminal, given.err_is_terminal};
}

}  // namespace

std::vector<workloads::Option> Bench::flags() {
  return {{"--repeat", "Timed runs of each side. Default: as many as fit a time budget"},
          {"--json", "Also write the rows to this file; with -, to standard output in the table's place"}};
}

Bench::Bench(const Invocation& invocation)
    : options_(invocation.runtime.options),
      console_(console_for(invocation)),
      machine_(describe_machine(invocation.runtime)),
      pool_keeper_(with_variant(options_, Variant::serial),
                   machine_.gpus.found.empty() ? DeviceKind::cpu : DeviceKind::cuda) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.has("--repeat")) repeat_ = arguments.whole("--repeat", 1, most_repeats);
  if (arguments.has("--json")) json_.emplace(arguments.text("--json"));
}

std::vector<Measurement> Bench::measure(const Job& job) const {
  Options options = options_;
  options.threads = job.input.threads;
  return harness::measure(job, options, Pace(job.input, repeat_));
}

void Bench::save(std::span<const Result> results) {
  console_.out.flush();
  if (!json_) return;
  json_->write(json_report(machine_, results));
  json_->commit();
}

bool has_row(std::span<const Result> results, Verdict verdict) {
  return std::ranges::any_of(
      results, [&](const Result& result) { return std::ranges::count(result.rows, verdict, &Row::verdict) > 0; });
}

}  // namespace weft::harness
