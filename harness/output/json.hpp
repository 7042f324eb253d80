#pragma once

#include "machine/machine.hpp"
#include "measuring/verdict.hpp"

#include <span>
#include <string>

namespace weft::harness {

/// What `--json` writes. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_report(const Machine& machine, std::span<const Result> results);

}  // namespace weft::harness
