#pragma once

#include "interface/context.hpp"
#include "search/findings.hpp"

#include <weft/kernels/detail/search.hpp>
#include <weft/this_task.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace weft::workloads::search {

using kernels::search::Method;
using kernels::search::Plan;
using kernels::search::Problem;

/// What `--algorithm` chooses.
enum class Version : std::uint8_t {
  pruned,   ///< Branch and bound.
  streams,  ///< Every point.
  batched,  ///< Every point, one batch at a time, with a byte for each point.
  managed,  ///< `streams` in unified memory, which on the CPU is the only kind.
};

[[nodiscard]] constexpr Method method_of(Version version) {
  return version == Version::pruned ? Method::pruned : Method::exhaustive;
}

/// The most points in a batch of `batched`. Every device takes as many, since ranks may have different ones.
inline constexpr std::uint64_t most_flagged_points = 1U << 24U;

/// What bounds a search's memory.
struct Capacity {
  std::size_t slots = 4;         ///< Batches in flight.
  std::size_t hits = 1U << 17U;  ///< Of each slot's buffer; at least 1.
};

/// Searches batches on one device, each into the buffer of a slot. It serves one search at a time.
class Searcher {
 public:
  Searcher(Version version, Capacity capacity) : version_(version), capacity_(capacity) {}
  virtual ~Searcher() = default;

  [[nodiscard]] Version version() const noexcept { return version_; }
  [[nodiscard]] Capacity capacity() const noexcept { return capacity_; }
  /// The work, as `Plan::estimate_work` counts it, that keeps this device busy for some milliseconds.
  [[nodiscard]] virtual std::uint64_t batch_work(const Context& context) const = 0;

  /// Gets the plan to where the batches read it.
  [[nodiscard]] virtual Launch load(const Context& /*context*/, const Plan& /*plan*/) { return {}; }
  /// Launches the search of the non-empty `batch`. The slot must have been decoded since its last search, and the plan
  /// must live until the launch has ended.
  [[nodiscard]] virtual Launch search(const Context& context, const Plan& plan, const Batch& batch, std::size_t slot,
                                      const Dependencies& after) = 0;
  /// Once the slot's search has ended.
  [[nodiscard]] virtual Findings decode(Range batch, std::size_t slot) const = 0;
  /// The host memory that `decode` reads, for the dependency check. A search declares none of its stack or heap: an
  /// unrelated call may get that address next, and would seem to lack an edge.
  [[nodiscard]] virtual std::vector<Region> results(std::size_t /*slot*/) const { return {}; }

 private:
  Version version_;
  Capacity capacity_;
};

/// A searcher with the place where it runs.
struct Worker {
  Context context;
  std::shared_ptr<Searcher> searcher;
};

/// Such as "search batch 7".
[[nodiscard]] inline std::string launch_name(const char* step, const Batch& batch) {
  return step + (" batch " + std::to_string(batch.number));
}

/// For a long task. A `run` throws what its group was stopped with, and nothing for a stop in another TaskSystem.
inline void throw_if_stopped(TaskSystem& tasks) {
  if (this_task::stop_requested()) tasks.run(1, [](std::size_t) {});
}

[[nodiscard]] std::unique_ptr<Searcher> make_cpu_searcher(Version version, Capacity capacity = {});
/// Only in a build with CUDA. Throws `Unavailable` for `managed` where host and GPU cannot use it at the same time.
[[nodiscard]] std::unique_ptr<Searcher> make_cuda_searcher(cuda::Device& gpu, Version version, Capacity capacity = {});

}  // namespace weft::workloads::search
