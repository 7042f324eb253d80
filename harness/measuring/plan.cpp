#include "measuring/plan.hpp"

#include "cli/choice.hpp"
#include "cli/command_line.hpp"
#include "interface/size_text.hpp"

#include <algorithm>
#include <limits>

namespace weft::harness {
namespace {

using workloads::Algorithm;
using workloads::Arguments;
using workloads::Case;
using workloads::DeviceKind;
using workloads::Path;
using workloads::Test;

/// What all of a test's jobs have in common.
Job outline(const Test& test, const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  Job job{.test = &test, .input = {.threads = invocation.runtime.threads, .quick = arguments.has("--quick")}};
  Case& input = job.input;
  if (arguments.has("--seed")) input.seed = arguments.whole("--seed", 0, std::numeric_limits<std::uint64_t>::max());
  if (test.takes_fill && arguments.has("--fill")) {
    input.fill = static_cast<workloads::Fill>(choice(arguments, "--fill", {"random", "ones"}));
  }
  job.is_default = input.seed == Case{}.seed && input.fill == Case{}.fill;

  if (!test.types.empty()) {
    const bool is_asked = arguments.has("--type") && std::ranges::count(test.types, arguments.text("--type")) > 0;
    input.type = is_asked ? arguments.text("--type") : test.types.front();
    job.is_default &= input.type == test.types.front();
  }
  for (const workloads::Option& option : test.options) {
    const std::string key = key_of(option);
    if (arguments.has(key)) {
      input.arguments.set(key, arguments.text(key));
      job.is_default &= arguments.text(key) == option.default_value;
    } else if (!option.default_value.empty()) {
      input.arguments.set(key, option.default_value);
    }
  }

  const std::optional<Variant> asked = invocation.runtime.options.variant;
  for (const Variant variant : all_variants) {
    const bool fits = !test.pools_only || variant == Variant::spin || variant == Variant::sleep;
    if (asked ? variant == *asked : fits) job.variants.push_back(variant);
    if (variant == asked && !fits) job.obstacle = "it runs under spin and sleep only";
  }
  return job;
}

std::vector<std::uint64_t> sizes_of(const Test& test, const Path& path, const Arguments& arguments) {
  if (const auto implied = test.implied_size ? test.implied_size(arguments) : std::nullopt) return {*implied};
  if (!test.size_unit.empty() && arguments.has("--size")) {
    return {workloads::parse_size(arguments.text("--size"), "--size")};
  }
  if (arguments.has("--quick") && !path.quick_sizes.empty()) return path.quick_sizes;
  return path.sizes.empty() ? std::vector<std::uint64_t>{0} : path.sizes;
}

/// A job for each size and asked algorithm on each device. With none asked, the default.
std::vector<Job> jobs_of(const Selected& selected, const Invocation& invocation,
                         const std::vector<std::string>& algorithms) {
  const Job common = outline(*selected.test, invocation);
  const auto is_asked = [&](const std::string& name) { return std::ranges::count(algorithms, name) > 0; };
  std::vector<Job> jobs;
  for (const DeviceKind device : selected.devices) {
    const Path& path = path_of(*selected.test, device);
    for (const std::uint64_t size : sizes_of(*selected.test, path, invocation.arguments)) {
      for (const Algorithm& algorithm : path.algorithms) {
        const bool is_first = &algorithm == path.algorithms.data();
        if (!(algorithms.empty() ? is_first : is_asked("all") || is_asked(algorithm.name))) continue;
        Job& job = jobs.emplace_back(common);
        job.input.device = device;
        job.input.algorithm = algorithm.name;
        job.input.size = size;
        job.is_textbook = algorithm.is_textbook;
        job.is_default &= is_first;
      }
    }
  }
  return jobs;
}

bool is_hindered(const Job& job) { return !job.obstacle.empty(); }

}  // namespace

std::vector<Job> plan_jobs(std::span<const Selected> selection, const Invocation& invocation, const Gpus& gpus) {
  std::vector<Job> plan;
  for (const Selected& selected : selection) {
    std::vector<Job> jobs = jobs_of(selected, invocation, asked_algorithms(invocation.arguments));
    if (jobs.empty()) jobs = jobs_of(selected, invocation, {});
    for (Job& job : jobs) {
      if (job.input.device == DeviceKind::cuda && gpus.found.empty()) job.obstacle = "no GPU: " + gpus.why_none;
    }
    // A test that the user asked for does not vanish in silence. Otherwise the header says enough.
    if (invocation.operands.empty() || !std::ranges::all_of(jobs, is_hindered)) std::erase_if(jobs, is_hindered);
    plan.insert(plan.end(), jobs.begin(), jobs.end());
  }
  return plan;
}

}  // namespace weft::harness
