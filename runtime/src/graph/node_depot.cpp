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
  std::size_t number = 0;
  std::atomic<Slab*> next{nullptr};  ///< Also read without it.
};
static_assert(sizeof(Slab) <= slab_bytes);

struct Depot {
  SpinLock lock;
  std::atomic<Slab*> first{nullptr};
  Slab* last = nullptr;
  Slab* first_stocked = nullptr;  ///< None before it has a free node.
};

constinit Depot depot;

void add_slab() {
  [[maybe_unused]] static const int registered = [] {
    const auto unlock = [] { depot.lock.unlock(); };
    return pthread_atfork([] { depot.lock.lock(); }, unlock, unlock);
  }();
  Slab* slab = ::new (::operator new(slab_bytes, std::align_val_t{slab_bytes})) Slab;
  slab->is_free.fill(~std::uint64_t{0});
  const std::scoped_lock lock(depot.lock);
  slab->number = depot.last != nullptr ? depot.last->number + 1 : 0;
  (depot.last != nullptr ? depot.last->next : depot.first).store(slab, std::memory_order_release);
  depot.last = slab;
  if (depot.first_stocked == nullptr) depot.first_stocked = slab;
}

std::size_t take_stock(std::span<Node*> room) noexcept {
  std::size_t taken = 0;
  const std::scoped_lock lock(depot.lock);
  for (Slab*& slab = depot.first_stocked; slab != nullptr; slab = slab->next.load(std::memory_order_relaxed)) {
    for (std::size_t word = 0; word < words_per_slab; ++word) {
      std::uint64_t bits = slab->is_free[word];
      if (bits == 0) continue;
      for (; bits != 0 && taken < room.size(); bits &= bits - 1) {
        room[taken++] = &slab->nodes[64 * word + static_cast<std::size_t>(std::countr_zero(bits))];
      }
      slab->is_free[word] = bits;
      if (taken == room.size()) return taken;
    }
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
    if (depot.first_stocked == nullptr || slab.number < depot.first_stocked->number) depot.first_stocked = &slab;
  }
}

void for_each_slab(const std::function<void(std::span<Node>)>& visit) {
  for (Slab* slab = depot.first.load(std::memory_order_acquire); slab != nullptr;
       slab = slab->next.load(std::memory_order_acquire)) {
    visit(slab->nodes);
  }
}

}  // namespace weft::detail
