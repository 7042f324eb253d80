#include "graph/node.hpp"

#include "graph/failure.hpp"
#include "graph/node_pool.hpp"

namespace weft::detail {

void retain(Node& node) noexcept { node.references.fetch_add(1, std::memory_order_relaxed); }

void release(Node& node) noexcept {
  // References are made only from references, so the holder of the last one has no one to race with.
  if (node.references.load(std::memory_order_acquire) != 1 &&
      node.references.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  if (node.failure != nullptr) release(*node.failure);
  if (node.has_cut_edges && node.layout.has(Layout::owns_edges)) free_edges(node.edges, node.layout.edge_count());
  if (owns_offload(node.kind)) node.offload->recycle();
  free_node(node);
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
