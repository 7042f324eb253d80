#pragma once

#include "cli/subcommand.hpp"
#include "interface/registry.hpp"
#include "machine/gpus.hpp"
#include "measuring/job.hpp"
#include "measuring/selection.hpp"

#include <span>
#include <vector>

namespace weft::harness {

/// The jobs of the selected tests, in the table's order. A test ignores the flags that it lacks.
[[nodiscard]] std::vector<Job> plan_jobs(std::span<const Selected> selection, const Invocation& invocation,
                                         const Gpus& gpus);

}  // namespace weft::harness
