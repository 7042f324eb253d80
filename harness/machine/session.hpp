#pragma once

#include "interface/context.hpp"

#include <weft/task_system.hpp>

#include <atomic>
#include <memory>

namespace weft::harness {

/// A TaskSystem, with the GPU if the work is for CUDA. Its end waits for what was launched, so what the launches
/// borrow must be declared before it.
class Session {
 public:
  /// Throws InputError for settings that the library refuses, and for more threads than the system will start.
  Session(const Options& options, workloads::DeviceKind device);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { missing_edges += tasks_.missing_edges(); }

  /// What `--check-deps` has found in the sessions that have ended.
  static inline std::atomic<std::size_t> missing_edges{0};

  [[nodiscard]] workloads::Context& context() noexcept { return context_; }

 private:
  TaskSystem tasks_;
  std::shared_ptr<cuda::Device> gpu_;
  workloads::Context context_;
};

[[nodiscard]] Options with_variant(Options options, Variant variant);

/// With a trace, the library logs a summary of each TaskSystem. This leaves it out, unless the user chose a log level.
[[nodiscard]] Options without_trace_summary(Options options);

}  // namespace weft::harness
