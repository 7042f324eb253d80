#pragma once

// `--reference-exe`: another program's times as the references of the scheduler tests.

#include "measuring/job.hpp"
#include "measuring/measure.hpp"

#include <span>
#include <string>

namespace weft::harness {

/// Gives the program to the jobs of scheduler tests. Throws InputError if there are none, or if it cannot be run.
void assign_reference_exe(const std::string& path, std::span<Job> jobs);

/// Runs the job's program once, and gives each measurement the time that it prints for that variant. If it fails or
/// prints no time at all, so do the measurements.
void run_reference_exe(const Job& job, std::span<Measurement> measurements);

}  // namespace weft::harness
