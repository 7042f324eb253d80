#include "execution/journal.hpp"

#include <mutex>
#include <set>

namespace weft::detail {

[[gnu::noinline]] const Site* Journal::copy_of(std::source_location where) noexcept {
  static constinit std::mutex mutex;
  try {
    const std::scoped_lock lock(mutex);
    static auto* const sites = new std::set<Site>;  // Never destroyed: a static TaskSystem may end later.
    return &*sites->insert({where.file_name(), where.line()}).first;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

}  // namespace weft::detail
