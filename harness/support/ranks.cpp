#include "support/ranks.hpp"

#include "files/draft_name.hpp"
#include "interface/errors.hpp"

#include <weft/detail/launcher.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <string_view>

namespace weft::workloads {
namespace {

weft::detail::Placement placement_in_job() {
  try {
    return weft::detail::launched_placement();
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  }
}

std::unique_ptr<MpiJob> join_job(TaskSystem& tasks) {
  const int size = placement_in_job().size;
  const std::string started = "this command was started as " + std::to_string(size) + " ranks, but ";
  if (std::string_view(WEFT_RANKS_MODULE).empty()) throw InputError(started + "this weft was built without MPI");

  // Global, since Open MPI's own plug-ins look its symbols up there. The RPATH leads to the module.
  void* const module = dlopen(WEFT_RANKS_MODULE, RTLD_NOW | RTLD_GLOBAL);
  void* const entry = module != nullptr ? dlsym(module, "weft_join_mpi_job") : nullptr;
  if (entry == nullptr) throw InputError(started + "MPI cannot be loaded: " + dlerror());

  std::unique_ptr<MpiJob> job(reinterpret_cast<decltype(&weft_join_mpi_job)>(entry)(tasks));
  if (const int seen = job->size(); seen != size) {
    job->finish();
    throw InputError(started + "MPI sees " + std::to_string(seen) +
                     "; use the mpirun of the MPI that weft was built with, or srun --mpi=pmix");
  }
  return job;
}

}  // namespace

bool has_other_ranks() { return placement_in_job().size > 1; }

// Returning would not do: the TaskSystem waits for its messages, and Slurm leaves the other ranks waiting too.
void run_as_rank(TaskSystem& tasks, const std::function<void(Ranks&)>& work) {
  const std::unique_ptr<MpiJob> job = join_job(tasks);
  const auto end_job = [&](int status, const char* message) {
    if (job->is_finished()) throw;
    std::fprintf(stderr, "weft: rank %d: %s\n", job->rank(), message);
    remove_drafts();
    job->abort(status);
  };
  try {
    work(*job);
  } catch (const InputError& error) {
    end_job(2, error.what());
  } catch (const Unavailable& error) {
    end_job(2, error.what());
  } catch (const std::bad_alloc&) {
    end_job(2, "not enough memory");
  } catch (const std::exception& error) {
    end_job(1, error.what());
  }
  job->finish();
}

int gpu_of_rank(int gpu_count) { return placement_in_job().local_rank % std::max(gpu_count, 1); }

// The library does the same for its variables.
void name_files_of_rank(Options& options) {
  for (std::optional<std::string>* path : {&options.trace, &options.graph_file}) {
    if (*path) *path = weft::detail::file_of_rank(**path, placement_in_job().rank);
  }
}

void add_files_of_ranks(FileUses& uses) {
  constexpr std::array<std::string_view, 4> flags{"--trace", "WEFT_TRACE", "--graph-file", "WEFT_GRAPH_FILE"};
  const int size = placement_in_job().size;
  for (const FileUse& use : FileUses(uses)) {
    if (std::ranges::count(flags, use.flag) == 0) continue;
    for (int rank = 1; rank < size; ++rank) {
      uses.push_back(
          {use.flag + " of rank " + std::to_string(rank), weft::detail::file_of_rank(use.path, rank), use.access});
    }
  }
}

}  // namespace weft::workloads
