#pragma once

#include "execution/service.hpp"

#include <memory>
#include <string>
#include <vector>

namespace weft::detail {

/// A closure on the heap, which each replay borrows.
class KeptClosure {
 public:
  KeptClosure() noexcept = default;
  explicit KeptClosure(Closure closure) {
    if (closure.type == nullptr) return;
    const ClosureType* type = closure.type;
    kept_ = {new_closure(closure), [type](void* kept) { delete_closure(*type, kept); }};
    borrowed_type_ = {type->run, nullptr, nullptr, 0, 1};
  }

  /// Valid while this object stays where it is.
  [[nodiscard]] Closure borrow() const noexcept { return kept_ ? Closure{&borrowed_type_, kept_.get()} : Closure{}; }

 private:
  std::shared_ptr<void> kept_;
  ClosureType borrowed_type_{};
};

/// A recorded launch.
struct Step {
  Accelerator* gpu = nullptr;  ///< Null for a CPU launch.
  std::size_t count = 0;
  KeptClosure closure;
  std::string name;
  Priority priority = Priority::normal;
  std::source_location where;
  std::vector<std::size_t> after;  ///< Earlier steps, ascending.
  std::vector<Region> reads;
  std::vector<Region> writes;
  std::shared_ptr<const DeviceGraph> graph{};  ///< What the closure of a fused GPU step enqueues.
};

/// Replaces each connected group of GPU steps by one step that launches a graph captured from their callbacks.
[[nodiscard]] std::vector<Step> fuse_gpu_steps(std::vector<Step> steps);

}  // namespace weft::detail
