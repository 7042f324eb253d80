#include "graph/node_depot.hpp"

#include <pthread.h>

#include <bit>
#include <memory>
#include <mutex>

namespace weft::detail {
namespace {

constexpr std::size_t slab_bytes = std::size_t{64} << 10;
constexpr std::size_t nodes_per_slab = (slab_bytes - cache_line) / sizeof(Node);
constexpr std::size_t word_bits = 64;
/// Aligning an allocation wastes as many addresses as a slab has, so several share one.
constexpr std::size_t slabs_at_once = 4;

/// Aligned to its size, which is how a node finds it. All but its nodes is one cache line.
struct alignas(slab_bytes) Slab {
  // Under the lock.
  std::array<std::uint64_t, nodes_per_slab / word_bits + 1> is_free{};
  Slab* next_stocked = this;  ///< Itself while it is not in that list.

  Slab* older = nullptr;  ///< Fixed.
  std::array<Node, nodes_per_slab> nodes;
};
static_assert(sizeof(Slab) == slab_bytes);

struct Depot {
  SpinLock lock;
  std::atomic<Slab*> newest{nullptr};
  Slab* stocked = nullptr;  ///< A list with every slab that has a free node.
};

constinit Depot depot;

Slab& slab_of(Node* node) noexcept {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(node) % slab_bytes;
  return *reinterpret_cast<Slab*>(reinterpret_cast<std::byte*>(node) - offset);
}

void mark_free(Node* node) noexcept {
  Slab& slab = slab_of(node);
  const auto index = static_cast<std::size_t>(node - slab.nodes.data());
  slab.is_free[index / word_bits] |= std::uint64_t{1} << index % word_bits;
  if (slab.next_stocked == &slab) slab.next_stocked = std::exchange(depot.stocked, &slab);
}

void add_slabs() {
  [[maybe_unused]] static const int registered = [] {
    const auto unlock = [] { depot.lock.unlock(); };
    return pthread_atfork([] { depot.lock.lock(); }, unlock, unlock);
  }();
  auto& slabs = *new std::array<Slab, slabs_at_once>;
  const std::scoped_lock lock(depot.lock);
  for (Slab& slab : slabs) {
    for (Node& node : slab.nodes) mark_free(&node);
    slab.older = depot.newest.load(relaxed);
    depot.newest.store(&slab, std::memory_order_release);
  }
}

/// Fills `room` from the back, and returns how much of it is left.
std::size_t take_stock(std::span<Node*> room) noexcept {
  std::size_t left = room.size();
  const std::scoped_lock lock(depot.lock);
  while (Slab* slab = depot.stocked) {
    prefetch_for_write(slab);
    prefetch_for_write(slab->next_stocked);
    for (std::size_t word = 0; word < slab->is_free.size(); ++word) {
      std::uint64_t bits = slab->is_free[word];
      Node* first = &slab->nodes[word * word_bits];
      for (; bits != 0 && left != 0; bits &= bits - 1) room[--left] = first + std::countr_zero(bits);
      slab->is_free[word] = bits;
      if (left == 0) return 0;
    }
    depot.stocked = std::exchange(slab->next_stocked, slab);
  }
  return left;
}

}  // namespace

void take_nodes(std::span<Node*> room) {
  for (std::size_t left = take_stock(room); left != 0; left = take_stock(room.first(left))) {
    try {
      add_slabs();
    } catch (...) {
      return_nodes(room.subspan(left));
      throw;
    }
  }
}

[[gnu::noinline]] void return_nodes(std::span<Node* const> nodes) noexcept {
  const std::scoped_lock lock(depot.lock);
  for (Node* node : nodes) mark_free(node);
}

Node* next_node(Node* node) noexcept {
  Slab* slab = depot.newest.load(std::memory_order_acquire);
  if (node != nullptr) {
    if (node != &slab_of(node).nodes.back()) return node + 1;
    slab = slab_of(node).older;
  }
  return slab != nullptr ? slab->nodes.data() : nullptr;
}

}  // namespace weft::detail
