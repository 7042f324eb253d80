#pragma once

#include "records/saved_run.hpp"

#include <string>
#include <vector>

namespace weft::harness {

/// A phrase for each way in which the hardware differs, such as "threads: 16 then, 2 now".
[[nodiscard]] std::vector<std::string> hardware_differences(const Machine& then, const Machine& now);

/// Judges each row against the baseline's time for the same case. A row that it lacks keeps its verdict and gets a
/// note.
void hold_against(const SavedRun& baseline, Result& result);

}  // namespace weft::harness
