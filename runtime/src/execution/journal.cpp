#include "execution/journal.hpp"

#include <mutex>
#include <set>

namespace weft::detail {

[[gnu::noinline]] void Journal::learn(Known& known, std::source_location where) noexcept {
  known = {where.file_name(), where.line()};
  static constinit std::mutex mutex;
  try {
    const std::scoped_lock lock(mutex);
    static auto* const sites = new std::set<Site>;  // Never destroyed: a static TaskSystem may end later.
    known.site = &*sites->insert({where.file_name(), where.line()}).first;
  } catch (const std::bad_alloc&) {
    known.site = nullptr;
  }
}

}  // namespace weft::detail
