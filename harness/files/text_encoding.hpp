#pragma once

#include <string>
#include <string_view>

namespace weft::workloads {

/// The text that `bytes` hold, in UTF-8. 8-bit text stays as it is, since numbers are spelled alike in all its
/// encodings. Throws an InputError with the file's `name` if the text is damaged.
[[nodiscard]] std::string decoded(std::string_view name, std::string bytes);

}  // namespace weft::workloads
