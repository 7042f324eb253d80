#include <weft/detail/launcher.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace weft::detail {
namespace {

struct LauncherVariables {
  const char* size;
  const char* rank;
  const char* local_rank;
  const char* local_size;  ///< Null for Slurm, which has a list.
};

// mpirun's come first, since Slurm may have started mpirun. SLURM_NTASKS would not do: a batch script has it set too,
// and is one process.
constexpr std::array<LauncherVariables, 3> launchers{{
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_SIZE", "PMI_RANK", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_LOCALID", nullptr},
}};

std::optional<int> count_in(const char* variable) {
  const char* value = variable != nullptr ? std::getenv(variable) : nullptr;
  const std::string_view text = value != nullptr ? value : "";
  if (text.empty()) return std::nullopt;
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc{} && end == text.data() + text.size() && count >= 0) return count;
  throw std::invalid_argument(std::string(variable) + " must be a whole number, not '" + value + "'");
}

/// This machine's entry in a list such as "4(x2),3".
int slurm_tasks_here() {
  const char* list = std::getenv("SLURM_STEP_TASKS_PER_NODE");
  std::istringstream entries(list != nullptr ? list : "");
  int node = count_in("SLURM_NODEID").value_or(0);
  for (int tasks = 0; entries >> tasks; entries.ignore()) {
    int nodes = 1;
    if (entries.peek() == '(') (entries.ignore(2) >> nodes).ignore();
    if (nodes < 1) break;
    if (node < nodes) return tasks;
    node -= nodes;
  }
  return 1;
}

}  // namespace

Placement launched_placement() {
  for (const LauncherVariables& variables : launchers) {
    const std::optional<int> size = count_in(variables.size);
    if (!size) continue;
    // Under srun --mpi=pmi2, only Slurm's own variables tell of the machine.
    const std::optional<int> local_rank = count_in(variables.local_rank);
    const std::optional<int> local_size = count_in(variables.local_size);
    return {.rank = count_in(variables.rank).value_or(0),
            .size = std::max(*size, 1),
            .local_rank = local_rank ? *local_rank : count_in("SLURM_LOCALID").value_or(0),
            .local_size = std::max(local_size ? *local_size : slurm_tasks_here(), 1)};
  }
  return {};
}

std::string file_of_rank(const std::string& path, int rank) {
  if (rank == 0 || path.empty()) return path;
  std::filesystem::path file = path;
  return file.replace_extension("rank" + std::to_string(rank) + file.extension().string());
}

}  // namespace weft::detail
