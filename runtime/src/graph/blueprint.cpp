#include "graph/blueprint.hpp"

#include "graph/node_pool.hpp"

#include <cstring>
#include <stdexcept>

namespace weft::detail {
namespace {

/// Hands out the node's tail from both ends.
class Tail {
 public:
  explicit Tail(Node& node) noexcept : node_(node) {}
  Tail(const Tail&) = delete;
  Tail& operator=(const Tail&) = delete;
  ~Tail() { node_.layout = layout; }

  /// Null when it does not fit.
  [[nodiscard]] void* take(std::size_t bytes) noexcept {
    if (bytes > end_ - used_) [[unlikely]] {
      return nullptr;
    }
    const std::size_t rounded = (bytes + alignof(Edge) - 1) / alignof(Edge) * alignof(Edge);
    return node_.tail.data() + std::exchange(used_, used_ + rounded);
  }

  /// The same from the back, for a multiple of an edge's alignment.
  [[nodiscard]] void* take_last(std::size_t bytes) noexcept {
    return bytes <= end_ - used_ ? node_.tail.data() + (end_ -= bytes) : nullptr;
  }

  Layout layout;  ///< Written to the node at the end.

 private:
  Node& node_;
  std::size_t used_ = 0;
  std::size_t end_ = Node::tail_size;
};

Node& blank_node(std::uint64_t owner, const Blueprint& blueprint) {
  Node& node = blueprint.reserved != nullptr ? *blueprint.reserved : allocate_node();
  // With these at hand, the bit-fields are one store. Reading a word back from the stores of its bytes would stall.
  const Kind kind = blueprint.kind;
  const Priority priority = blueprint.priority;
  const FloatMode mode = float_mode();
  node.successors.store(nullptr, relaxed);
  node.watches = nullptr;
  node.owner.store(owner, relaxed);
  node.failure = nullptr;
  node.kind = kind;
  node.priority = priority;
  node.mode = mode & ((1U << float_mode_bits) - 1);
  node.outcome = Phase::done;
  node.is_counted = true;
  node.is_unset = kind == Kind::event;
  node.is_abandoned = false;
  node.is_unqueued = false;
  node.has_cut_edges = false;
  node.stop.store(false, relaxed);
  node.count = blueprint.count;
  node.closure_type = &no_closure;
  node.name = "";
  node.where = blueprint.where;
  if (blueprint.count > 1) node.unfinished = blueprint.count;
  if (kind >= Kind::enqueue) node.offload = blueprint.offload;
  if (kind == Kind::group) node.inner = blueprint.inner;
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
  if (count > Layout::max_edges) throw std::length_error("a launch cannot depend on more than 2^28 - 1 others");
  void* room = tail.take_last(count * sizeof(Edge));
  if (room == nullptr) {
    static_assert(sizeof(void*) <= Node::tail_size % sizeof(Edge), "a replay's borrowed closure must leave the room");
    if (lent == nullptr || count <= Node::most_edges_in_tail) {
      room = allocate_edges(count);
      tail.layout.add(Layout::owns_edges);
    } else {
      room = lent;
    }
    ::new (tail.take_last(sizeof(void*))) Edge*(static_cast<Edge*>(room));
  }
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

[[gnu::noinline]] void end_closure(Node& node) noexcept {
  const ClosureType* type = std::exchange(node.closure_type, &no_closure);
  if (node.layout.has(Layout::closure_in_tail)) {
    type->destroy(node.closure());
  } else {
    delete_closure(*type, node.closure());
  }
}

}  // namespace

Node& make_node(std::uint64_t owner, const Blueprint& blueprint, std::size_t edges) {
  Node& node = blank_node(owner, blueprint);
  try {
    Tail tail(node);
    if (blueprint.has_timeout) tail.layout.add(Layout::has_timeout);
    store_closure(node, tail, blueprint.closure);
    store_edges(node, tail, edges, blueprint.lent_edges);
    if (blueprint.lent_edges != nullptr) [[unlikely]] {
      node.name = blueprint.name.c_str();
    } else {
      store_name(node, tail, blueprint.name);
    }
  } catch (...) {
    discard_node(node);
    throw;
  }
  return node;
}

[[gnu::noinline]] void discard_node(Node& node) noexcept {
  destroy_closure(node);
  free_spill(node);
  free_node(node, Warmth::here);
}

[[gnu::noinline]] void* new_closure(Closure closure) {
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
  const ClosureType& type = *node.closure_type;
  if (type.destroy != nullptr || (!node.layout.has(Layout::closure_in_tail) && type.construct != nullptr))
      [[unlikely]] {
    end_closure(node);
  }
}

void free_spill(Node& node) noexcept {
  if (!node.layout.has(Layout::owns_edges | Layout::owns_name)) [[likely]] {
    return;  // One test for the usual node.
  }
  if (node.layout.has(Layout::owns_edges) && !node.has_cut_edges) free_edges(node.edges());
  if (node.layout.has(Layout::owns_name)) delete[] node.name;
}

}  // namespace weft::detail
