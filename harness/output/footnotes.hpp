#pragma once

#include "measuring/verdict.hpp"

#include <string>
#include <vector>

namespace weft::harness {

/// The lines under a block of the table: spreads, CPU times, rates, details, references, limits and notes.
/// A figure of the rows lists a value for each, in their order.
[[nodiscard]] std::vector<std::string> footnotes(const std::vector<Row>& rows);

}  // namespace weft::harness
