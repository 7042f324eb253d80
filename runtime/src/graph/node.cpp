#include "graph/node.hpp"

#include "graph/blueprint.hpp"
#include "graph/failure.hpp"
#include "graph/node_pool.hpp"

namespace weft::detail {

namespace {

bool drops_last_reference(Node& node) noexcept {
  // References are made only from references, so the holder of the last one has no one to race with.
  return node.references.load(std::memory_order_acquire) == 1 ||
         node.references.fetch_sub(1, std::memory_order_acq_rel) == 1;
}

/// Few nodes have any, so this is kept out of the paths that free one.
[[gnu::noinline]] void free_belongings(Node& node) noexcept {
  if (node.failure != nullptr) release(*node.failure);
  if (node.has_cut_edges && node.layout.has(Layout::owns_edges)) free_edges(node.edges());
  if (owns_offload(node.kind)) node.offload->recycle();
}

void free_released(Node& node, Warmth warmth) noexcept {
  if (node.failure != nullptr || node.has_cut_edges || owns_offload(node.kind)) [[unlikely]] {
    free_belongings(node);
  }
  free_node(node, warmth);
}

}  // namespace

void retain(Node& node) noexcept { node.references.fetch_add(1, std::memory_order_relaxed); }

void release(Node& node) noexcept {
  if (drops_last_reference(node)) free_released(node, Warmth::elsewhere);
}

void release_ended(Node& node) noexcept {
  free_spill(node);
  if (drops_last_reference(node)) free_released(node, Warmth::here);
}

[[gnu::noinline]] State NodeLock::contend(Node& node, std::uint64_t id) noexcept {
  for (Backoff backoff;;) {
    backoff.pause();
    State seen = node.state.load(std::memory_order_acquire);
    if (seen.id() != id || !seen.is_live()) return seen;
    if (!seen.is_locked() && node.state.compare_exchange_strong(seen, seen.locked())) return seen;
  }
}

std::string describe(const Node& node) { return describe(node.name, node.where, node.kind); }

std::string describe(std::string_view name, const std::source_location& where, Kind kind) {
  return describe(name, where.file_name(), where.line(), kind);
}

std::string describe(std::string_view name, std::string_view file, std::uint32_t line, Kind kind) {
  std::string text = kind == Kind::event ? "event " : kind == Kind::group ? "group " : "launch ";
  if (kind == Kind::enqueue || kind == Kind::device) text = "GPU launch ";
  if (kind == Kind::message) text = "message ";
  if (!name.empty()) text.append("'").append(name).append("' ");
  return text.append("(").append(file) + ":" + std::to_string(line) + ")";
}

}  // namespace weft::detail
