#pragma once

#include <string>

namespace weft::detail {

/// Where a process stands in a job that mpirun or Slurm started.
struct Placement {
  int rank = 0;
  int size = 1;
  int local_rank = 0;  ///< Among the ranks on its machine.
  int local_size = 1;
};

/// What the launcher's variables say, which needs no MPI. Throws `std::invalid_argument` if one is no number.
[[nodiscard]] Placement launched_placement();

/// `t.json` for rank 0, and `t.rank2.json` for rank 2. An empty path stays empty.
[[nodiscard]] std::string file_of_rank(const std::string& path, int rank);

}  // namespace weft::detail
