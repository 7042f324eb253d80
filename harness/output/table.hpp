#pragma once

#include "records/overview.hpp"

#include <ostream>
#include <span>
#include <string>

namespace weft::harness {

/// Such as "[Serial]".
[[nodiscard]] const char* label_of(Variant variant);

/// The test's name, and what sets this job apart from the test's others.
[[nodiscard]] std::string title_of(const Job& job);

/// A job's rows, under its title and the columns' names.
void print_block(std::ostream& out, const Result& result, bool in_colour);

/// The short form, and what to try next.
void print_overview(std::ostream& out, const Overview& overview, bool in_colour);

/// A line for each variant that has rows.
void print_summary(std::ostream& out, std::span<const Result> results);

}  // namespace weft::harness
