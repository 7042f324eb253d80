#pragma once

// Commands that mpirun or Slurm started as several ranks. weft::mpi is behind `Ranks`, in a module that only such a job
// loads, so that the program starts with no MPI.

#include "files/file_uses.hpp"

#include <weft/task_system.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <source_location>
#include <span>
#include <string>
#include <type_traits>

namespace weft::workloads {

/// One rank's end of the job.
class Ranks {
 public:
  using Where = std::source_location;

  virtual ~Ranks() = default;

  [[nodiscard]] virtual TaskSystem& tasks() const = 0;
  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  /// As in `mpi::Communicator`.
  virtual Launch send(std::span<const std::byte> bytes, int peer, int tag, const LaunchOptions& options,
                      Where where) = 0;
  virtual Launch receive(std::span<std::byte> bytes, int peer, int tag, const LaunchOptions& options, Where where) = 0;

  /// Waits for every rank to call it. No message may be pending.
  virtual void finish() = 0;
};

/// `Ranks` as the module makes it.
class MpiJob : public Ranks {
 public:
  [[nodiscard]] virtual bool is_finished() const = 0;
  /// Ends every rank, and does not return.
  virtual void abort(int status) = 0;
};

/// The module's entry point. It starts MPI, and the caller owns the result.
extern "C" MpiJob* weft_join_mpi_job(TaskSystem& tasks);

template <class T>
  requires std::is_trivially_copyable_v<T>
[[nodiscard]] std::span<std::byte> bytes_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

/// For a receive that may wait as long as its peer has other things to do, which is no stall.
[[nodiscard]] inline LaunchOptions patiently(std::string name, Dependencies after = {}) {
  return {.name = std::move(name), .after = std::move(after), .timeout = std::chrono::hours::max()};
}

/// Whether a launcher started this process as one of several ranks.
[[nodiscard]] bool has_other_ranks();

/// Joins the job, calls `work` and finishes. If `work` throws, it prints why and ends the whole job. Throws an
/// InputError if MPI cannot be had.
void run_as_rank(TaskSystem& tasks, const std::function<void(Ranks&)>& work);

/// A machine's ranks take its GPUs in turn.
[[nodiscard]] int gpu_of_rank(int gpu_count);

/// Gives a rank a trace and a graph file of its own.
void name_files_of_rank(Options& options);

/// Adds those of the other ranks, if `uses` has any.
void add_files_of_ranks(FileUses& uses);

}  // namespace weft::workloads
