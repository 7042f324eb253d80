#pragma once

#include <ostream>

namespace weft::harness {

/// Where the program writes. Colour and progress appear only on a terminal.
struct Console {
  std::ostream& out;  ///< Results.
  std::ostream& err;  ///< Errors and progress.
  bool out_is_terminal = false;
  bool err_is_terminal = false;

  /// Where progress may be shown, or null.
  [[nodiscard]] std::ostream* terminal() const { return err_is_terminal ? &err : nullptr; }
};

}  // namespace weft::harness
