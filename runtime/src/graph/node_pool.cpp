#include "graph/node_pool.hpp"

#include "platform/thread_exit.hpp"

#include <pthread.h>

#include <mutex>

namespace weft::detail {
namespace {

constexpr std::size_t magazine_size = 128;
constexpr std::size_t prefetch_distance = 8;
constexpr std::uint64_t id_block = 1024;

/// Free nodes move between threads a magazine at a time. An array, not a list through the nodes, so that the next few
/// can be prefetched from the core that last used them.
struct Magazine {
  Magazine* next = nullptr;
  std::size_t size = 0;
  std::array<Node*, magazine_size> nodes;
};

struct Slab {
  std::array<Node, magazine_size> nodes;
  Slab* next = nullptr;
};

struct Depot {
  SpinLock lock;
  Magazine* stocked = nullptr;
  Magazine* empty = nullptr;
  std::atomic<Slab*> slabs{nullptr};  ///< Pushed under the lock; walked without it.
};

struct ThreadCache {
  Magazine* loaded = nullptr;
  Magazine* spare = nullptr;  ///< Full or empty. It keeps a thread at a magazine's edge away from the depot.
  /// A node just freed is often still in the cache of the worker that ran it. It waits here while it is fetched.
  std::array<Node*, 8> cooling{};
  std::size_t freed = 0;
  std::uint64_t next_id = 0;
};

constinit Depot depot;
constinit std::atomic<std::uint64_t> unused_ids{id_block};
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadCache cache;

void hand_in(Magazine* magazine) noexcept {
  if (magazine == nullptr) return;
  const std::scoped_lock lock(depot.lock);
  // Short-lived threads hand in a node or two each, which must not keep a magazine each.
  if (Magazine* top = depot.stocked; top != nullptr && magazine->size != magazine_size) {
    while (top->size != magazine_size && magazine->size != 0)
      top->nodes[top->size++] = magazine->nodes[--magazine->size];
  }
  magazine->next = std::exchange(magazine->size == 0 ? depot.empty : depot.stocked, magazine);
}

Magazine* take_from(Magazine*& stack) noexcept {
  const std::scoped_lock lock(depot.lock);
  return stack != nullptr ? std::exchange(stack, stack->next) : nullptr;
}

void shelve(Node& node) noexcept;

void hand_in_cache(void* /*unused*/) {
  for (Node* node : std::exchange(cache.cooling, {})) {
    if (node != nullptr) shelve(*node);
  }
  hand_in(std::exchange(cache.loaded, nullptr));
  hand_in(std::exchange(cache.spare, nullptr));
}

void load(Magazine* magazine) {
  static const ThreadExitHook exit_hook = [] {
    const auto unlock = [] { depot.lock.unlock(); };
    pthread_atfork([] { depot.lock.lock(); }, unlock, unlock);
    return ThreadExitHook(&hand_in_cache);
  }();
  if (cache.loaded == nullptr) exit_hook.arm(&cache);
  hand_in(std::exchange(cache.spare, std::exchange(cache.loaded, magazine)));
}

Magazine* empty_magazine() {
  Magazine* magazine = take_from(depot.empty);
  return magazine != nullptr ? magazine : new Magazine;
}

Magazine* stocked_magazine() {
  if (Magazine* magazine = take_from(depot.stocked)) return magazine;
  auto slab = std::make_unique<Slab>();
  Magazine* magazine = empty_magazine();
  // Handed out from the top, so in rising addresses, which the hardware prefetches.
  for (std::size_t i = magazine_size; i-- > 0;) magazine->nodes[magazine->size++] = &slab->nodes[i];
  const std::scoped_lock lock(depot.lock);
  slab->next = depot.slabs.load(std::memory_order_relaxed);
  depot.slabs.store(slab.release(), std::memory_order_release);
  return magazine;
}

void shelve(Node& node) noexcept {
  if (cache.loaded == nullptr || cache.loaded->size == magazine_size) [[unlikely]] {
    if (cache.spare != nullptr && cache.spare->size == 0) {
      std::swap(cache.loaded, cache.spare);
    } else {
      try {
        load(empty_magazine());
      } catch (const std::exception&) {
        return;  // Out of memory: one node goes unused.
      }
    }
  }
  cache.loaded->nodes[cache.loaded->size++] = &node;
}

void prefetch_node(const Magazine& magazine, std::size_t ahead) noexcept {
  if (ahead < magazine.size) prefetch_for_write(magazine.nodes[magazine.size - 1 - ahead], sizeof(Node));
}

template <class Visit>
void for_each_node(Visit visit) {
  for (Slab* slab = depot.slabs.load(std::memory_order_acquire); slab != nullptr; slab = slab->next) {
    for (Node& node : slab->nodes) visit(node);
  }
}

}  // namespace

Node& allocate_node() {
  if (cache.loaded == nullptr || cache.loaded->size == 0) [[unlikely]] {
    if (cache.spare != nullptr && cache.spare->size != 0) {
      std::swap(cache.loaded, cache.spare);
    } else {
      load(stocked_magazine());
    }
    prefetch_for_write(cache.loaded, sizeof(Magazine));
    for (std::size_t ahead = 0; ahead < prefetch_distance; ++ahead) prefetch_node(*cache.loaded, ahead);
  }
  Magazine& magazine = *cache.loaded;
  prefetch_node(magazine, prefetch_distance);
  return *magazine.nodes[--magazine.size];
}

void free_node(Node& node) noexcept {
  node.state.store(State(0, Phase::free), std::memory_order_release);
  // A thread with no magazine has no exit hook yet to empty the ring.
  if (cache.loaded == nullptr) return shelve(node);
  prefetch_for_write(&node, sizeof(Node));
  if (Node* cooled = std::exchange(cache.cooling[cache.freed++ % cache.cooling.size()], &node)) shelve(*cooled);
}

std::uint64_t next_node_id(bool in_process_order) noexcept {
  if (in_process_order || cache.next_id % id_block == 0) {
    cache.next_id = unused_ids.fetch_add(id_block, std::memory_order_relaxed);
  }
  return cache.next_id++;
}

void for_each_pending_node(std::uint64_t owner, const std::function<void(Node&, Phase)>& visit) {
  for_each_node([&](Node& node) {
    const State state = node.state.load(std::memory_order_acquire);
    if (node.owner.load(std::memory_order_relaxed) != owner) return;
    if (const NodeLock lock{WeakNode{&node, state.id()}}) visit(node, lock.phase());
  });
}

std::size_t nodes_in_use() {
  std::size_t count = 0;
  for_each_node([&](const Node& node) { count += node.phase() != Phase::free ? 1 : 0; });
  return count;
}

std::size_t nodes_in_pool() {
  std::size_t count = 0;
  for_each_node([&](const Node&) { ++count; });
  return count;
}

}  // namespace weft::detail
