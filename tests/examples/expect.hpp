#pragma once

#include <weft/detail/source_location.hpp>

#include <cstdlib>
#include <iostream>

/// For programs too small to be worth GoogleTest's compile time.
inline void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << where.file_name() << ':' << where.line() << ": wrong result\n";
  std::_Exit(EXIT_FAILURE);
}
