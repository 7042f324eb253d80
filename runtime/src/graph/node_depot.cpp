#include "graph/node_depot.hpp"

#include <pthread.h>

#include <bit>
#include <memory>
#include <mutex>

namespace weft::detail {
namespace {

/// Slabs are aligned to their size, which is how a node finds its own.
constexpr std::size_t slab_bytes = std::size_t{1} << 18;
constexpr std::size_t words_per_slab = 21;

struct Slab {
  std::array<Node, 64 * words_per_slab> nodes;
  // Under the lock.
  std::array<std::uint64_t, words_per_slab> is_free{};
  bool is_stocked = false;
  Slab* next_stocked = nullptr;

  Slab* older = nullptr;  ///< Fixed.
};
static_assert(sizeof(Slab) <= slab_bytes);

struct Depot {
  SpinLock lock;
  std::atomic<Slab*> newest{nullptr};
  Slab* stocked = nullptr;  ///< A list with every slab that has a free node.
};

constinit Depot depot;

void restock(Slab& slab) noexcept {
  if (!std::exchange(slab.is_stocked, true)) slab.next_stocked = std::exchange(depot.stocked, &slab);
}

void add_slab() {
  [[maybe_unused]] static const int registered = [] {
    const auto unlock = [] { depot.lock.unlock(); };
    return pthread_atfork([] { depot.lock.lock(); }, unlock, unlock);
  }();
  Slab* slab = ::new (::operator new(slab_bytes, std::align_val_t{slab_bytes})) Slab;
  slab->is_free.fill(~std::uint64_t{0});
  const std::scoped_lock lock(depot.lock);
  slab->older = depot.newest.load(relaxed);
  depot.newest.store(slab, std::memory_order_release);
  restock(*slab);
}

std::size_t take_stock(std::span<Node*> room) noexcept {
  std::size_t taken = 0;
  const std::scoped_lock lock(depot.lock);
  for (Slab*& slab = depot.stocked; slab != nullptr; slab = slab->next_stocked) {
    for (std::size_t word = 0; word < words_per_slab; ++word) {
      std::uint64_t bits = slab->is_free[word];
      if (bits == 0) continue;
      for (; bits != 0 && taken < room.size(); bits &= bits - 1) {
        room[taken++] = &slab->nodes[64 * word + static_cast<std::size_t>(std::countr_zero(bits))];
      }
      slab->is_free[word] = bits;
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

void return_nodes(std::span<Node* const> nodes) noexcept {
  const std::scoped_lock lock(depot.lock);
  for (Node* node : nodes) {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(node) % slab_bytes;
    Slab& slab = *reinterpret_cast<Slab*>(reinterpret_cast<std::byte*>(node) - offset);
    const std::size_t index = offset / sizeof(Node);
    slab.is_free[index / 64] |= std::uint64_t{1} << index % 64;
    restock(slab);
  }
}

void for_each_slab(const std::function<void(std::span<Node>)>& visit) {
  for (Slab* slab = depot.newest.load(std::memory_order_acquire); slab != nullptr; slab = slab->older) {
    visit(slab->nodes);
  }
}

}  // namespace weft::detail
