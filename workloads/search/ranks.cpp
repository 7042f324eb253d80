#include "search/ranks.hpp"

#include "interface/arguments.hpp"
#include "interface/errors.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <memory>
#include <string_view>

namespace weft::workloads::search {
namespace {

std::string environment(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

// mpirun's variables come first, since Slurm may have started mpirun. SLURM_NTASKS would not do: a batch script has it
// set too, and is one process.
int launched_size() {
  for (const char* const variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const std::string value = environment(variable);
    if (value.empty()) continue;
    Arguments setting;
    setting.set(variable, value);
    return static_cast<int>(setting.whole(variable, 0, std::numeric_limits<int>::max()));
  }
  return 1;
}

std::unique_ptr<Ranks> join_job() {
  const int size = launched_size();
  if (size <= 1) return nullptr;
  const std::string started = "the search was started as " + std::to_string(size) + " ranks, but ";
  if (std::string_view(WEFT_MPI_MODULE).empty()) throw InputError(started + "this weft was built without MPI");

  // Global, since Open MPI's own plug-ins look its symbols up there. The RPATH leads to the module.
  void* const module = dlopen(WEFT_MPI_MODULE, RTLD_NOW | RTLD_GLOBAL);
  void* const entry = module != nullptr ? dlsym(module, "weft_join_mpi_job") : nullptr;
  if (entry == nullptr) throw InputError(started + "MPI cannot be loaded: " + dlerror());

  std::unique_ptr<Ranks> ranks(reinterpret_cast<decltype(&weft_join_mpi_job)>(entry)());
  if (const int seen = ranks->placement().size; seen != size) {
    ranks->finish();
    throw InputError(started + "MPI sees " + std::to_string(seen) +
                     "; use the mpirun of the MPI that weft was built with, or srun --mpi=pmix");
  }
  return ranks;
}

std::string trace_of_rank(std::filesystem::path trace, int rank) {
  return trace.replace_extension("rank" + std::to_string(rank) + trace.extension().string());
}

}  // namespace

Ranks* launched_ranks() {
  static const std::unique_ptr<Ranks> ranks = join_job();
  return ranks.get();
}

std::size_t share_of_cores(const Placement& placement, std::size_t usable) {
  double cores = 1e-6;  // So that three thirds make one.
  for (const int users : placement.cpu_users) cores += 1.0 / users;
  auto share = static_cast<std::size_t>(cores);
  // Fewer usable than allowed means a quota, which the machine's ranks are taken to have in common.
  if (usable < placement.cpu_users.size()) share = std::min(share, usable / placement.local_size);
  return std::max<std::size_t>(share, 1);
}

void fit_options_to_rank(const Placement& placement, Options& options, std::size_t usable) {
  if (!options.threads && environment("WEFT_THREADS").empty()) {
    // Rank 0's calling thread counts as one, and mostly sleeps between messages.
    options.threads = share_of_cores(placement, usable) + (placement.rank == 0 ? 1 : 0);
  }
  const std::string trace = options.trace.value_or(environment("WEFT_TRACE"));
  if (!trace.empty() && placement.rank != 0) options.trace = trace_of_rank(trace, placement.rank);
}

void add_rank_traces(FileUses& uses) {
  const auto is_trace = [](const FileUse& use) { return use.flag == "--trace" || use.flag == "WEFT_TRACE"; };
  const auto trace = std::ranges::find_if(uses, is_trace);
  if (trace == uses.end()) return;
  FileUses others;
  for (int rank = 1, size = launched_size(); rank < size; ++rank) {
    others.push_back(
        {trace->flag + " of rank " + std::to_string(rank), trace_of_rank(trace->path, rank), trace->access});
  }
  uses.insert(uses.end(), others.begin(), others.end());
}

}  // namespace weft::workloads::search
