#pragma once

#include "benchmarks/scheduler/program.hpp"
#include "interface/registry.hpp"

#include <span>

namespace weft::workloads::scheduler {

/// A row of the table of scheduler tests.
struct Definition {
  const char* name;  ///< Without "_async".
  const char* summary;
  std::unique_ptr<Program> (*make)(const Scale&);
  Scale full;
  Scale quick;
  bool has_blocking_form = true;
};

[[nodiscard]] std::span<const Definition> definitions();

void add_to(Registry& registry);

}  // namespace weft::workloads::scheduler
