#pragma once

#include <weft/kernels/compact.hpp>

#include <string>

namespace weft::workloads::compaction {

inline std::string name_of(const kernels::Selection& selection) {
  return selection.rule() == kernels::Selection::Rule::repeats ? "repeats" : "compact";
}

}  // namespace weft::workloads::compaction
