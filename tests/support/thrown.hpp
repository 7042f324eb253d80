#pragma once

#include <string>

namespace weft::testing {

/// The message of the `Error` that `call` throws, or a note that it threw none.
template <class Error, class Call>
std::string thrown(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace weft::testing
