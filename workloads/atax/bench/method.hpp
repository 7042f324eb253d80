#pragma once

#include "atax/operands.hpp"
#include "interface/errors.hpp"

#include <string>

namespace weft::workloads::atax_workload {

[[nodiscard]] inline Method method_named(const std::string& algorithm) {
  if (algorithm == "tuned") return Method::tuned;
  if (algorithm == "atomic") return Method::atomic;
  throw InputError("--algorithm must be tuned or atomic, not '" + algorithm + "'");
}

}  // namespace weft::workloads::atax_workload
