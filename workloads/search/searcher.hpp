#pragma once

#include "interface/context.hpp"

#include <weft/kernels/search.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace weft::workloads::search {

using kernels::search::Method;
using kernels::search::Plan;
using kernels::search::Problem;
using kernels::search::Range;
using kernels::search::Tally;

/// What bounds a search's memory.
struct Capacity {
  std::size_t slots = 4;         ///< Batches in flight.
  std::size_t hits = 1U << 17U;  ///< Of each slot's buffer; at least 1.
};

/// Searches batches on one device, each into the buffer of a slot. It serves one search at a time.
class Searcher {
 public:
  struct Findings {
    std::span<std::uint64_t> buffer;
    Tally tally;
  };

  explicit Searcher(Capacity capacity) : capacity_(capacity) {}
  virtual ~Searcher() = default;

  [[nodiscard]] Capacity capacity() const noexcept { return capacity_; }
  /// The points of an exhaustive batch that keeps this device busy for about a millisecond or a few.
  [[nodiscard]] virtual std::uint64_t exhaustive_batch(const Context& context) const = 0;

  /// Gets the plan to where the batches read it.
  [[nodiscard]] virtual Launch load(Context& context, const Plan& plan) = 0;
  /// Launches the search of the non-empty `batch`. The slot's last findings must be done with, and the plan must live
  /// until the launch has ended.
  [[nodiscard]] virtual Launch search(Context& context, const Plan& plan, Range batch, std::size_t slot,
                                      const LaunchOptions& options) = 0;
  /// In host memory, once the slot's search has ended.
  [[nodiscard]] virtual Findings findings(std::size_t slot) = 0;

 private:
  Capacity capacity_;
};

[[nodiscard]] std::unique_ptr<Searcher> make_cpu_searcher(Capacity capacity);
/// Only in a build with CUDA.
[[nodiscard]] std::unique_ptr<Searcher> make_cuda_searcher(cuda::Device& gpu, Capacity capacity);

}  // namespace weft::workloads::search
