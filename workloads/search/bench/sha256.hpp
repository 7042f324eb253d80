#pragma once

#include <string>
#include <string_view>

namespace weft::workloads::search {

/// The SHA-256 digest in lower-case hexadecimal, as `sha256sum` prints it.
[[nodiscard]] std::string sha256(std::string_view bytes);

}  // namespace weft::workloads::search
