#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace weft::detail {

/// The tightest CPU quota of this process's cgroup (v1 or v2) and its ancestors, in whole CPUs, rounded up.
/// Missing and malformed files mean no quota. `root` is put before every path that is read.
[[nodiscard]] std::optional<std::size_t> cgroup_cpu_quota(const std::string& root = "");

/// The smaller of the calling thread's affinity mask and the cgroup quota; at least 1.
[[nodiscard]] std::size_t usable_cpus(const std::string& root = "");

/// The same for one of a machine's `ranks`, which share its CPUs and its quota evenly.
[[nodiscard]] std::size_t cpus_of_rank(std::size_t ranks);

/// The variable by which an OpenMP runtime has left the calling thread fewer CPUs than the process had, if there is
/// one.
[[nodiscard]] const char* openmp_binding_variable();

}  // namespace weft::detail
