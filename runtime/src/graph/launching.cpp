#include "graph/launching.hpp"

#include "core.hpp"
#include "graph/ending.hpp"
#include "graph/node_pool.hpp"
#include "platform/jitter.hpp"
#include "replay/recorder.hpp"

#include <cstring>
#include <stdexcept>

namespace weft::detail {
namespace {

/// Hands out the node's tail, front to back.
class Tail {
 public:
  explicit Tail(Node& node) noexcept : node_(node) {}
  Tail(const Tail&) = delete;
  Tail& operator=(const Tail&) = delete;
  ~Tail() { node_.layout = layout; }

  /// Null when it does not fit.
  [[nodiscard]] void* take(std::size_t bytes) noexcept {
    if (bytes > Node::tail_size - used_) [[unlikely]] {
      return nullptr;
    }
    const std::size_t rounded = (bytes + alignof(Edge) - 1) / alignof(Edge) * alignof(Edge);
    return node_.tail.data() + std::exchange(used_, used_ + rounded);
  }

  Layout layout;  ///< Written to the node at the end.

 private:
  Node& node_;
  std::size_t used_ = 0;
};

Node& blank_node(std::uint64_t owner, const Blueprint& blueprint) {
  Node& node = allocate_node();
  node.successors.store(nullptr, relaxed);
  node.watches = nullptr;
  node.owner.store(owner, relaxed);
  node.failure = nullptr;
  node.kind = blueprint.kind;
  node.priority = blueprint.priority;
  node.outcome = Phase::done;
  node.is_counted = true;
  node.stop.store(false, relaxed);
  node.count = blueprint.count;
  node.closure_type = nullptr;
  node.name = "";
  node.where = blueprint.where;
  node.bulk = nullptr;
  node.edges = nullptr;
  return node;
}

void store_closure(Node& node, Tail& tail, const Closure& closure) {
  const ClosureType* type = closure.type;
  if (type == nullptr) return;
  if (type->construct == nullptr) [[unlikely]] {
    ::new (tail.take(sizeof(void*))) void*(closure.source);
  } else if (type->size <= Node::tail_size - sizeof(Edge) && type->alignment <= Node::tail_alignment) [[likely]] {
    type->construct(tail.take(type->size), closure.source);
    tail.layout.add(Layout::closure_in_tail);
  } else {
    ::new (tail.take(sizeof(void*))) void*(new_closure(closure));
  }
  node.closure_type = type;
}

void store_edges(Node& node, Tail& tail, std::size_t count, Edge* lent) {
  if (count == 0) return;
  if (count > Layout::max_edges) throw std::length_error("a launch cannot depend on more than 2^29 - 1 others");
  void* room = lent;
  if (room == nullptr) [[likely]] {
    room = tail.take(count * sizeof(Edge));
  }
  if (room == nullptr) {
    room = allocate_edges(count);
    tail.layout.add(Layout::owns_edges);
  }
  node.edges = static_cast<Edge*>(room);
  tail.layout.add(static_cast<std::uint32_t>(count));
  for (std::size_t i = 0; i < count; ++i) ::new (static_cast<Edge*>(room) + i) Edge{nullptr, &node, nullptr};
}

void store_name(Node& node, Tail& tail, const std::string& name) {
  if (name.empty()) return;
  // Copying a fixed length needs no call.
  constexpr std::size_t short_name = 16;
  if (name.size() < short_name && name.capacity() + 1 >= short_name) [[likely]] {
    if (void* room = tail.take(short_name)) [[likely]] {
      node.name = static_cast<const char*>(std::memcpy(room, name.c_str(), short_name));
      return;
    }
  }
  void* room = tail.take(name.size() + 1);
  if (room == nullptr) {
    room = new char[name.size() + 1];
    tail.layout.add(Layout::owns_name);
  }
  node.name = static_cast<const char*>(std::memcpy(room, name.c_str(), name.size() + 1));
}

Epoch& enter_epoch(Lane& lane) noexcept {
  if (lane.frame == nullptr) {
    Epoch& epoch = lane.core.epochs.enter();
    lane.core.watchdog.notice_launch();
    return epoch;
  }
  lane.credit.enter(lane.frame->epoch);
  return lane.frame->epoch;
}

/// `predecessor` is locked.
void link(Edge& edge, Node& predecessor) noexcept {
  edge.predecessor.store(&predecessor, std::memory_order_release);
  edge.next = predecessor.successors.load(relaxed);
  predecessor.successors.store(&edge, relaxed);
}

/// The short way for a node that waits for one launch alone: as its first successor, it takes over its count in the
/// open epoch. That spares one of a chain's three atomic operations. Says whether the node is in the graph now.
bool extend_chain(Lane& lane, Node& node, std::uint64_t id, Node& predecessor) noexcept {
  if (lane.frame != nullptr || lane.observers != nullptr || predecessor.successors.load(relaxed) != nullptr)
    return false;
  jitter();
  const NodeLock lock(predecessor);
  if (!lock || !predecessor.is_counted || !lane.core.epochs.is_open(predecessor.epoch)) return false;
  predecessor.is_counted = false;
  node.epoch = predecessor.epoch;
  node.pending.store(1, relaxed);
  node.state.store(State(id, Phase::waiting), std::memory_order_release);
  link(*node.edges, predecessor);
  return true;
}

/// Links an edge to each predecessor that has not ended, and returns how many edges were left over.
std::uint32_t link_edges(Node& node, std::span<const Launch> after) noexcept {
  // Once the last edge is linked the node may run and free its edges, so count in locals.
  Edge* edge = node.edges;
  std::uint32_t unlinked = node.layout.edge_count();
  for (const Launch& launch : after) {
    Node* predecessor = Handles::node(launch);
    if (unlinked == 0) break;
    if (predecessor == nullptr) continue;
    jitter();
    if (const NodeLock lock{*predecessor}) {
      link(*edge++, *predecessor);
      --unlinked;
      continue;
    }
    if (predecessor->failure != nullptr) inherit_failure(node, *predecessor);
  }
  return unlinked;
}

}  // namespace

Node* own_node(const Core& core, const Launch& launch) {
  Node* node = Handles::node(launch);
  if (node != nullptr && node->owner.load(relaxed) != core.id) {
    throw std::invalid_argument("this launch belongs to another TaskSystem, or to a recording");
  }
  return node;
}

Launch add_launch(Lane& lane, const Blueprint& blueprint) {
  if (lane.recorder != nullptr) [[unlikely]] {
    return lane.recorder->add(blueprint, nullptr);
  }
  Core& core = lane.core;
  std::size_t unfinished = 0;
  Node* last_unfinished = nullptr;
  const Node* failed = nullptr;
  for (const Launch& launch : blueprint.after) {
    Node* predecessor = own_node(core, launch);
    const Phase phase = predecessor != nullptr ? predecessor->phase() : Phase::done;
    if (!has_ended(phase)) [[likely]] {
      ++unfinished;
      last_unfinished = predecessor;
    } else if (phase != Phase::done && failed == nullptr) {
      failed = predecessor;
    }
  }

  Node& node = blank_node(core.id, blueprint);
  try {
    Tail tail(node);
    store_closure(node, tail, blueprint.closure);
    store_edges(node, tail, unfinished, blueprint.lent_edges);
    if (blueprint.lent_edges != nullptr) [[unlikely]] {
      node.name = blueprint.name.c_str();
    } else {
      store_name(node, tail, blueprint.name);
    }
  } catch (...) {
    destroy_closure(node);
    free_spill(node);
    free_node(node);
    throw;
  }

  node.references.store(2, relaxed);
  if (blueprint.kind == Kind::device) node.offload = blueprint.offload;
  if (blueprint.kind == Kind::event) {
    node.is_unset = true;
    ++core.unset_events;
  }
  // A plain chain has no use for older nodes.
  if (blueprint.after.size() > 1) lane.recent_nodes.add(&node);
  Launch handle = Handles::adopt(node);
  const std::uint64_t id = next_node_id(core.is_serial());
  if (unfinished == 1 && !blueprint.held && failed == nullptr && extend_chain(lane, node, id, *last_unfinished)) {
    return handle;
  }
  if (blueprint.after.size() == 1) lane.recent_nodes.add(&node);
  node.epoch = blueprint.kind == Kind::event ? nullptr : &enter_epoch(lane);
  lane.tell(&Observer::launched, WeakNode{&node, id}, blueprint);

  if (unfinished == 0 && !blueprint.held && failed == nullptr && blueprint.count != 0) {
    const Ready ready{{&node, id}, node.epoch->number, node.priority, lane.draw_lot()};
    node.pending.store(0, relaxed);
    node.state.store(State(id, Phase::ready), std::memory_order_release);
    submit(lane, ready);
    return handle;
  }

  // With neither an edge nor a hold, one count of our own takes the node through the usual path.
  const std::uint32_t own_count = unfinished == 0 && !blueprint.held ? 1 : 0;
  node.pending.store(node.layout.edge_count() + own_count + (blueprint.held ? 1 : 0), relaxed);
  node.state.store(State(id, Phase::waiting), std::memory_order_release);
  if (failed != nullptr) inherit_failure(node, *failed);
  if (const std::uint32_t ours = own_count + link_edges(node, blueprint.after); ours != 0) count_down(lane, node, ours);
  return handle;
}

Node& add_blocking_node(Lane& lane, const Blueprint& blueprint) {
  Node& node = blank_node(lane.core.id, blueprint);
  node.layout = {};
  ::new (node.tail.data()) void*(blueprint.closure.source);
  node.closure_type = blueprint.closure.type;
  node.name = blueprint.name.c_str();
  node.references.store(1, relaxed);
  node.pending.store(0, relaxed);
  node.epoch = &enter_epoch(lane);
  const std::uint64_t id = next_node_id(false);
  lane.tell(&Observer::launched, WeakNode{&node, id}, blueprint);
  node.state.store(State(id, Phase::running), std::memory_order_release);
  return node;
}

Launch add_placeholder(std::uint64_t owner, std::size_t number) {
  const std::string no_name;
  Node& node = blank_node(owner, {.count = number, .name = no_name});
  node.references.store(1, relaxed);
  node.state.store(State(next_node_id(false), Phase::waiting), std::memory_order_release);
  return Handles::adopt(node);
}

void* new_closure(const Closure& closure) {
  const std::align_val_t alignment{closure.type->alignment};
  void* storage = ::operator new(closure.type->size, alignment);
  try {
    closure.type->construct(storage, closure.source);
  } catch (...) {
    ::operator delete(storage, alignment);
    throw;
  }
  return storage;
}

void delete_closure(const ClosureType& type, void* closure) noexcept {
  if (type.destroy != nullptr) type.destroy(closure);
  ::operator delete(closure, std::align_val_t{type.alignment});
}

void destroy_closure(Node& node) noexcept {
  const ClosureType* type = node.closure_type;
  if (type == nullptr || type->construct == nullptr) return;
  if (node.layout.has(Layout::closure_in_tail) && type->destroy == nullptr) return;
  node.closure_type = nullptr;
  if (node.layout.has(Layout::closure_in_tail)) {
    type->destroy(node.closure());
  } else {
    delete_closure(*type, node.closure());
  }
}

void free_spill(Node& node) noexcept {
  if (node.layout.has(Layout::owns_edges)) free_edges(node.edges, node.layout.edge_count());
  if (node.layout.has(Layout::owns_name)) delete[] node.name;
}

}  // namespace weft::detail
