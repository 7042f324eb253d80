#include "graph/node_pool.hpp"

#include "graph/node_depot.hpp"
#include "platform/thread_exit.hpp"

#include <algorithm>
#include <memory>

namespace weft::detail {
namespace {

constexpr std::size_t batch = tuning::node_batch;
constexpr std::size_t prefetch_distance = tuning::node_prefetch_distance;
constexpr std::uint64_t id_block = 1024;
/// Others may still look at a free node's first line. The rest holds plain values, which each launch writes afresh.
constexpr std::size_t edges_in_a_free_node = (sizeof(Node) - cache_line) / sizeof(Edge);
static_assert(offsetof(Node, count) == cache_line);

/// One thread's free nodes. An array, not a list through the nodes, so that the next few can be prefetched from the
/// core that last used them. Two batches, which keeps a thread at a batch's edge away from the depot.
struct Magazine {
  std::size_t size = 0;
  std::array<Node*, 2 * batch> nodes;
};

struct ThreadCache {
  Magazine* magazine = nullptr;
  /// A node just freed is often still in the cache of the worker that ran it. It waits here while it is fetched.
  std::array<Node*, 8> cooling{};
  std::size_t freed = 0;
  std::uint64_t next_id = 0;
};

alignas(line_pair) constinit std::atomic<Edge*> retired_edges{nullptr};  ///< For the next launcher to free.
alignas(line_pair) constinit std::atomic<std::uint64_t> unused_ids{id_block};
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadCache cache;

void hand_in_cache(void* /*unused*/) {
  const std::unique_ptr<Magazine> magazine(std::exchange(cache.magazine, nullptr));
  return_nodes(std::span(magazine->nodes).first(magazine->size));
  for (Node* node : std::exchange(cache.cooling, {})) {
    if (node != nullptr) return_nodes({&node, 1});
  }
}

[[gnu::cold]] void make_magazine() {
  static const ThreadExitHook exit_hook(&hand_in_cache);
  cache.magazine = new Magazine;
  exit_hook.arm(&cache);
}

/// False if there is no memory for a magazine.
[[gnu::noinline]] bool make_room() noexcept {
  try {
    if (cache.magazine == nullptr) make_magazine();
  } catch (const std::exception&) {
    return false;
  }
  if (Magazine& magazine = *cache.magazine; magazine.size == magazine.nodes.size()) {
    return_nodes(std::span(magazine.nodes).first(batch));
    std::copy_n(&magazine.nodes[batch], batch, magazine.nodes.begin());
    magazine.size = batch;
  }
  return true;
}

void shelve(Node* node) noexcept {
  if (cache.magazine == nullptr || cache.magazine->size == cache.magazine->nodes.size()) [[unlikely]] {
    if (!make_room()) return return_nodes(std::array{node});
  }
  Magazine& magazine = *cache.magazine;
  magazine.nodes[magazine.size++] = node;
}

/// For nodes that are used from the back.
void prefetch_ahead(std::span<Node* const> nodes, std::size_t ahead) noexcept {
  if (ahead < nodes.size()) prefetch_for_write(nodes[nodes.size() - 1 - ahead], sizeof(Node));
}

[[gnu::noinline]] Magazine& refill_magazine() {
  if (cache.magazine == nullptr) make_magazine();
  Magazine& magazine = *cache.magazine;
  take_nodes(std::span(magazine.nodes).first(batch));
  magazine.size = batch;
  for (std::size_t ahead = 0; ahead < prefetch_distance; ++ahead)
    prefetch_ahead(std::span(magazine.nodes).first(magazine.size), ahead);
  return magazine;
}

}  // namespace

Node& allocate_node() {
  Magazine& magazine = cache.magazine != nullptr && cache.magazine->size != 0 ? *cache.magazine : refill_magazine();
  prefetch_ahead(std::span(magazine.nodes).first(magazine.size), prefetch_distance);
  return *magazine.nodes[--magazine.size];
}

void free_node(Node& node, Warmth warmth) noexcept {
  node.state.store(State(0, Phase::free), std::memory_order_release);
  // A thread with no magazine has no exit hook yet to empty the ring.
  if (warmth == Warmth::here || cache.magazine == nullptr) return shelve(&node);
  prefetch_for_write(&node, sizeof(Node));
  if (Node* cooled = std::exchange(cache.cooling[cache.freed++ % cache.cooling.size()], &node)) shelve(cooled);
}

void NodeReserve::fill(std::size_t count) {
  clear();
  nodes_.resize(count);
  const std::span<Node*> room(nodes_);
  try {
    // The thread's own come first, since they are probably in its cache.
    while (left_.size() < std::min(count, batch)) {
      room[count - 1 - left_.size()] = &allocate_node();
      left_ = room.last(left_.size() + 1);
    }
    if (left_.size() < count) take_nodes(room.first(count - left_.size()));
    left_ = room;
  } catch (...) {
    clear();
    throw;
  }
}

Node& NodeReserve::take() noexcept {
  prefetch_ahead(left_, prefetch_distance);
  return *std::exchange(left_, left_.first(left_.size() - 1)).back();
}

void NodeReserve::clear() noexcept {
  if (!left_.empty()) return_nodes(std::exchange(left_, {}));
}

void* allocate_edges(std::size_t count) {
  if (count <= edges_in_a_free_node) return reinterpret_cast<std::byte*>(&allocate_node()) + cache_line;
  if (retired_edges.load(relaxed) != nullptr) {
    for (Edge* edges = retired_edges.exchange(nullptr, std::memory_order_acquire); edges != nullptr;) {
      ::operator delete(std::exchange(edges, edges->next));
    }
  }
  return ::operator new(count * sizeof(Edge));
}

void free_edges(std::span<Edge> room) noexcept {
  Edge* edges = room.data();
  if (room.size() > tuning::most_edges_sent_back) return ::operator delete(edges);
  if (room.size() <= edges_in_a_free_node)
    return shelve(reinterpret_cast<Node*>(reinterpret_cast<std::byte*>(edges) - cache_line));
  edges->next = retired_edges.load(relaxed);
  while (!retired_edges.compare_exchange_weak(edges->next, edges, std::memory_order_release, relaxed)) {
  }
}

std::uint64_t next_node_id(bool in_process_order) noexcept {
  if (in_process_order || cache.next_id % id_block == 0) [[unlikely]] {
    cache.next_id = unused_ids.fetch_add(id_block, std::memory_order_relaxed);
  }
  return cache.next_id++;
}

std::size_t nodes_in_use() {
  std::size_t count = 0;
  for (Node* node = next_node(nullptr); node != nullptr; node = next_node(node)) {
    count += node->phase() != Phase::free ? 1 : 0;
  }
  return count;
}

std::size_t nodes_in_pool() {
  std::size_t count = 0;
  for (Node* node = next_node(nullptr); node != nullptr; node = next_node(node)) ++count;
  return count;
}

}  // namespace weft::detail
