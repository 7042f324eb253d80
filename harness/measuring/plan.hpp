#pragma once

#include "cli/subcommand.hpp"
#include "interface/registry.hpp"
#include "machine/gpus.hpp"
#include "measuring/job.hpp"

#include <vector>

namespace weft::harness {

/// The jobs that `weft run` was asked for, in the table's order. Throws InputError for what no test can do.
[[nodiscard]] std::vector<Job> plan_jobs(const workloads::Registry& registry, const Invocation& invocation,
                                         const Gpus& gpus);

}  // namespace weft::harness
