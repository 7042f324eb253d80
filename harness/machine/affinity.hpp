#pragma once

namespace weft::harness {

/// Gives the calling thread the CPUs that the process was started with, if the environment tells OpenMP to bind
/// threads. OpenMP then pins the main thread to one place, libgomp as soon as it is loaded, and new threads inherit
/// that.
void undo_openmp_binding();

}  // namespace weft::harness
