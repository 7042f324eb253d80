#pragma once

#include "files/input_file.hpp"

#include <string>

namespace weft::workloads {

/// The file's text in UTF-8 (or in its own 8-bit encoding), with "\n" ending every line, no byte-order marks, and plain
/// spaces, minus signs and quotes for typographic ones, and ASCII for full-width forms. Throws an InputError if it is
/// not text, or declares another format.
[[nodiscard]] std::string plain_text(InputFile file);

}  // namespace weft::workloads
