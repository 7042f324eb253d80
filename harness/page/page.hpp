#pragma once

#include "records/saved_run.hpp"

#include <span>
#include <string>

namespace weft::harness {

/// An HTML page with each run's machine, plots and table. It has no script and loads nothing.
[[nodiscard]] std::string page_of(std::span<const SavedRun> runs);

}  // namespace weft::harness
