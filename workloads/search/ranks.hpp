#pragma once

// The processes of a job that mpirun or Slurm started. MPI itself is behind `Ranks`, in a module that only such a job
// loads.

#include "files/file_uses.hpp"

#include <weft/options.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace weft::workloads::search {

/// Where a rank stands in its job.
struct Placement {
  int rank = 0;
  int size = 1;
  int local_rank = 0;  ///< Among the ranks on its machine.
  int local_size = 1;
  std::vector<int> cpu_users{};  ///< For each CPU that it may use, how many ranks may.
};

struct Message {
  int sender = 0;
  int tag = 0;
  std::string bytes;
};

/// One rank's end of the job. Only the thread that made it may use it. Destroying it before `finish` aborts the job.
class Ranks {
 public:
  virtual ~Ranks() = default;

  [[nodiscard]] virtual const Placement& placement() const = 0;
  /// Messages from one rank to another arrive in order. Rank 0 never blocks here; the others may, until it receives.
  virtual void send(int receiver, int tag, std::string bytes) = 0;
  [[nodiscard]] virtual std::optional<Message> try_receive() = 0;
  /// Every rank calls it, once all messages have been received.
  virtual void finish() = 0;
};

/// The module's entry point. It starts MPI, and the caller owns the result.
extern "C" Ranks* weft_join_mpi_job();

/// This process's job, which the first call joins. Null unless a launcher started several ranks. Throws an InputError
/// if it did and MPI cannot be had, or if its count of ranks is no number.
[[nodiscard]] Ranks* launched_ranks();

/// A rank's share of its machine's cores, at least 1. `usable` is the thread count that it would take if it were alone.
[[nodiscard]] std::size_t share_of_cores(const Placement& placement, std::size_t usable);

/// Gives a rank its share of the cores unless the user chose a thread count, and a trace file of its own.
void fit_options_to_rank(const Placement& placement, Options& options, std::size_t usable);

/// Adds those trace files, if `uses` has a trace.
void add_rank_traces(FileUses& uses);

}  // namespace weft::workloads::search
