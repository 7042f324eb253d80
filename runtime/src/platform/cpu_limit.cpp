#include "platform/cpu_limit.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

// Null unless the program has an OpenMP runtime.
extern "C" [[gnu::weak]] int omp_get_num_procs();

namespace weft::detail {
namespace {

using Quota = std::optional<std::size_t>;

Quota tighter(Quota a, Quota b) { return a && b ? std::min(a, b) : std::max(a, b); }

bool lists_cpu(const std::string& comma_list) { return ("," + comma_list + ",").find(",cpu,") != std::string::npos; }

Quota quota_in(const std::string& folder, bool unified) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (unified) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<std::size_t>((quota - 1) / period + 1);
}

/// This process's group in the unified hierarchy, or in the v1 hierarchy of the cpu controller.
std::optional<std::string> own_group(const std::string& root, bool unified) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, group);) {
    if (unified ? controllers.empty() : lists_cpu(controllers)) return group;
  }
  return std::nullopt;
}

Quota quota_under_mount(const std::string& root, const std::string& mountinfo_line) {
  std::istringstream fields(mountinfo_line);
  std::string field;
  std::string mounted_group;
  std::string mount_point;
  std::string type;
  std::string options;
  fields >> field >> field >> field >> mounted_group >> mount_point;
  while (fields >> field && field != "-") {
  }
  fields >> type >> field >> options;
  const bool unified = type == "cgroup2";
  if (!unified && !(type == "cgroup" && lists_cpu(options))) return std::nullopt;

  // A container mounts only its own subtree, so the group's path counts from there.
  std::string group = own_group(root, unified).value_or("");
  if (mounted_group != "/") group = group.starts_with(mounted_group) ? group.substr(mounted_group.size()) : "";

  const std::string top = root + mount_point;
  Quota quota = quota_in(top, unified);
  for (; group.starts_with('/'); group.erase(group.rfind('/'))) quota = tighter(quota, quota_in(top + group, unified));
  return quota;
}

std::size_t cpus_in_affinity_mask(pid_t process = 0) {
  std::array<cpu_set_t, 8> mask{};  // 8192 CPUs, the most that Linux can be built for.
  if (sched_getaffinity(process, sizeof mask, mask.data()) != 0)
    return std::max(1U, std::thread::hardware_concurrency());
  return static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
}

/// What a machine's ranks have between them. A rank's own mask says that only if nothing has bound it.
std::size_t cpus_of_job() {
  const char* allotted = std::getenv("SLURM_CPUS_ON_NODE");
  if (const std::size_t count = allotted != nullptr ? std::strtoul(allotted, nullptr, 10) : 0) return count;
  // A wrapper script between the launcher and this process is bound as well.
  if (std::getenv("OMPI_MCA_orte_bound_at_launch") != nullptr) return std::thread::hardware_concurrency();
  return std::max(cpus_in_affinity_mask(), cpus_in_affinity_mask(getppid()));
}

}  // namespace

std::size_t cpus_of_rank(std::size_t ranks) {
  const std::size_t share = tighter(cpus_of_job(), cgroup_cpu_quota()).value_or(1) / ranks;
  return std::max<std::size_t>(std::min(share, cpus_in_affinity_mask()), 1);
}

std::optional<std::size_t> cgroup_cpu_quota(const std::string& root) {
  Quota quota;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (line.find("cgroup") != std::string::npos) quota = tighter(quota, quota_under_mount(root, line));
  }
  return quota;
}

const char* openmp_binding_variable() {
  // Asking an OpenMP runtime may start it, so that comes last.
  const std::size_t own = cpus_in_affinity_mask();
  if (omp_get_num_procs == nullptr || std::cmp_greater_equal(own, sysconf(_SC_NPROCESSORS_ONLN))) return nullptr;
  for (const char* variable : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}) {
    if (std::getenv(variable) != nullptr) return std::cmp_less(own, omp_get_num_procs()) ? variable : nullptr;
  }
  return nullptr;
}

std::size_t usable_cpus(const std::string& root) {
  return tighter(cpus_in_affinity_mask(), cgroup_cpu_quota(root)).value_or(1);
}

}  // namespace weft::detail
