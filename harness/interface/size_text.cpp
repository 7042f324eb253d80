#include "interface/size_text.hpp"

#include "interface/arguments.hpp"
#include "interface/errors.hpp"

#include <limits>
#include <string>

namespace weft::workloads {

std::uint64_t parse_size(std::string_view text, std::string_view option) {
  Arguments one;
  one.set(std::string(option), std::string(text));
  try {
    return one.whole(option, 0, std::numeric_limits<std::uint64_t>::max());
  } catch (const InputError&) {
    throw InputError(std::string(option) + " must be a size such as 1000, 40M or 2^24-3, not '" + std::string(text) +
                     "'");
  }
}

}  // namespace weft::workloads
