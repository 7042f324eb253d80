#include "graph/bulk.hpp"

#include <utility>

namespace weft::detail {

BulkBoard::~BulkBoard() {
  for (Bulk* bulk = first_.load(); bulk != nullptr;) delete std::exchange(bulk, bulk->next.load());
}

Bulk& BulkBoard::free_bulk() {
  // Others poll the extent, so it does not follow every small change.
  constexpr std::size_t slack = 2;
  const std::size_t extent = extent_.load(std::memory_order_relaxed);
  Bulk* chosen = nullptr;
  std::size_t needed = 0;
  std::size_t position = 0;
  for (std::atomic<Bulk*>* link = &first_; chosen == nullptr || (extent > needed + slack && position < extent);) {
    if (link->load(std::memory_order_relaxed) == nullptr) link->store(new Bulk(threads_, owner_));
    Bulk& bulk = *link->load(std::memory_order_relaxed);
    ++position;
    if (!bulk.is_free()) {
      needed = position;
    } else if (chosen == nullptr) {
      chosen = &bulk;
      needed = position;
    }
    link = &bulk.next;
  }
  if (needed > extent || extent > needed + slack) extent_.store(needed);
  return *chosen;
}

}  // namespace weft::detail
