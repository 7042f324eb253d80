#include "graph/node_depot.hpp"

#include <pthread.h>

#include <bit>
#include <memory>
#include <mutex>

namespace weft::detail {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t nodes_per_page = page_bytes / sizeof(Node);
constexpr std::size_t pages_per_slab = 63;
constexpr std::uint32_t whole_page = (1U << nodes_per_page) - 1;

struct Slab;

/// Aligned to its size, which is how a node finds its slab.
struct alignas(page_bytes) Page {
  std::array<Node, nodes_per_page> nodes;
  Slab* slab = nullptr;
};
static_assert(sizeof(Page) == page_bytes);

struct Slab {
  std::array<Page, pages_per_slab> pages;
  // Under the lock.
  std::array<std::uint32_t, pages_per_slab> is_free{};
  bool is_stocked = false;
  Slab* next_stocked = nullptr;

  Slab* older = nullptr;  ///< Fixed.
};

struct Depot {
  SpinLock lock;
  std::atomic<Slab*> newest{nullptr};
  Slab* stocked = nullptr;  ///< A list with every slab that has a free node.
};

constinit Depot depot;

Page& page_of(Node* node) noexcept {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(node) % page_bytes;
  return *reinterpret_cast<Page*>(reinterpret_cast<std::byte*>(node) - offset);
}

void restock(Slab& slab) noexcept {
  if (!std::exchange(slab.is_stocked, true)) slab.next_stocked = std::exchange(depot.stocked, &slab);
}

void add_slab() {
  [[maybe_unused]] static const int registered = [] {
    const auto unlock = [] { depot.lock.unlock(); };
    return pthread_atfork([] { depot.lock.lock(); }, unlock, unlock);
  }();
  auto* slab = new Slab;
  for (Page& page : slab->pages) page.slab = slab;
  slab->is_free.fill(whole_page);
  const std::scoped_lock lock(depot.lock);
  slab->older = depot.newest.load(relaxed);
  depot.newest.store(slab, std::memory_order_release);
  restock(*slab);
}

std::size_t take_stock(std::span<Node*> room) noexcept {
  std::size_t taken = 0;
  const std::scoped_lock lock(depot.lock);
  for (Slab*& slab = depot.stocked; slab != nullptr; slab = slab->next_stocked) {
    for (std::size_t page = 0; page < pages_per_slab; ++page) {
      std::uint32_t bits = slab->is_free[page];
      if (bits == 0) continue;
      if (bits == whole_page && room.size() - taken >= nodes_per_page) {
        for (Node& node : slab->pages[page].nodes) room[taken++] = &node;
        bits = 0;
      }
      for (; bits != 0 && taken < room.size(); bits &= bits - 1) {
        room[taken++] = &slab->pages[page].nodes[static_cast<std::size_t>(std::countr_zero(bits))];
      }
      slab->is_free[page] = bits;
      if (taken == room.size()) return taken;
    }
    slab->is_stocked = false;
  }
  return taken;
}

}  // namespace

std::span<Node*> take_nodes(std::span<Node*> room) {
  for (;; add_slab()) {
    if (const std::size_t taken = take_stock(room); taken != 0) return room.first(taken);
  }
}

[[gnu::noinline]] void return_nodes(std::span<Node* const> nodes) noexcept {
  const std::scoped_lock lock(depot.lock);
  for (Node* node : nodes) {
    const Page& page = page_of(node);
    Slab& slab = *page.slab;
    slab.is_free[&page - slab.pages.data()] |= 1U << (node - page.nodes.data());
    restock(slab);
  }
}

Node* next_node(Node* node) noexcept {
  Slab* slab = depot.newest.load(std::memory_order_acquire);
  if (node != nullptr) {
    Page& page = page_of(node);
    if (node != &page.nodes.back()) return node + 1;
    if (&page != &page.slab->pages.back()) return (&page + 1)->nodes.data();
    slab = page.slab->older;
  }
  return slab != nullptr ? slab->pages.front().nodes.data() : nullptr;
}

}  // namespace weft::detail
