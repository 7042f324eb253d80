#pragma once

#include "support/every_side.hpp"
#include "support/gpu.hpp"
#include "support/variants.hpp"

namespace weft::testing {

/// `expect_every_side_right` for one benchmark under all four variants, with one thread and with three.
inline void expect_every_side_right_on_gpu(const decltype(workloads::Path::make)& make, const workloads::Case& wanted) {
  std::unique_ptr<workloads::Benchmark> benchmark;
  for (const Variant variant : all_variants) {
    for (const int threads : {1, 3}) {
      SCOPED_TRACE("size " + std::to_string(wanted.size) + ", " + std::to_string(threads) + " threads");
      TaskSystem tasks({.variant = variant, .threads = threads});
      cuda::Device gpu(tasks);
      workloads::Context context{tasks, &gpu};
      if (!benchmark) benchmark = make(wanted, context);
      expect_every_side_right(*benchmark, context);
    }
  }
}

}  // namespace weft::testing
