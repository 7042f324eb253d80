#pragma once

#include <weft/options.hpp>

#include <chrono>

namespace weft::harness {

using Seconds = std::chrono::duration<double>;

/// `--timeout`: makes a stall of this length end the process with status 3, after at least one report.
/// Throws InputError if `seconds` is out of range.
void end_process_after(Options& options, double seconds);

}  // namespace weft::harness
