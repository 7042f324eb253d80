#include "interface/registry.hpp"

#include <algorithm>
#include <stdexcept>

namespace weft::workloads {
namespace {

template <class Entry>
Entry& named(std::deque<Entry>& entries, std::string_view name) {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  if (found == entries.end()) throw std::out_of_range("nothing is registered as '" + std::string(name) + "'");
  return *found;
}

}  // namespace

Test& Registry::test(std::string_view name) { return named(tests, name); }

Command& Registry::command(std::string_view name) { return named(commands, name); }

}  // namespace weft::workloads
