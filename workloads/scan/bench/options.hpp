#pragma once

// The flags that the scan's tests and its command share, some of them with compact and repeats.

#include "interface/arguments.hpp"
#include "interface/chosen.hpp"
#include "scan/bench/passes.hpp"

#include <string>

namespace weft::workloads::scan {

inline Option inclusive_option() {
  return {.names = "--inclusive", .help = "Count each element in its own prefix sum", .is_flag = true};
}

inline kernels::ScanKind kind_of(const Arguments& arguments) {
  return arguments.has("--inclusive") ? kernels::ScanKind::inclusive : kernels::ScanKind::exclusive;
}

inline constexpr unsigned default_block_size = 512;

inline Option block_size_option() {
  return {"--block-size", "Threads in a block of the textbook CUDA kernels, 16 to 1024",
          std::to_string(default_block_size)};
}

inline unsigned block_size_of(const Arguments& arguments) {
  if (!arguments.has("--block-size")) return default_block_size;
  return static_cast<unsigned>(arguments.whole("--block-size", 16, 1024));
}

inline Method method_named(const std::string& name) {
  return chosen<Method>("--algorithm", name,
                        {{"tuned", Method::tuned},
                         {"work-efficient", Method::work_efficient},
                         {"naive", Method::naive},
                         {"doubling", Method::doubling}});
}

}  // namespace weft::workloads::scan
