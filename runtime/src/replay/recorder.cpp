#include "replay/recorder.hpp"

#include "graph/node_pool.hpp"
#include "graph/task_graph.hpp"

#include <algorithm>
#include <stdexcept>

namespace weft::detail {
namespace {

/// A node that never runs, and only carries `owner` and `number` (as its count).
Launch make_placeholder(std::uint64_t owner, std::size_t number) {
  const std::string no_name;
  Node& node = make_node(owner, {.count = number, .name = no_name}, 0);
  node.references.store(1, relaxed);
  node.state.store(State(next_node_id(false), Phase::waiting), std::memory_order_release);
  return Handles::adopt(node);
}

}  // namespace

Recorder::Recorder(Lane& lane) : lane_(lane), id_(next_owner_id()) {
  refuse_while_recording(lane, "record");
  lane_.recorder = this;
}

Recorder::~Recorder() { lane_.recorder = nullptr; }

Launch Recorder::add(const Blueprint& blueprint, Accelerator* gpu) {
  std::vector<std::size_t> after;
  for (const Launch& launch : blueprint.after) {
    const Node* node = Handles::node(launch);
    if (node == nullptr) continue;
    if (node->owner.load(std::memory_order_relaxed) != id_) {
      throw std::invalid_argument(describe(blueprint.name, blueprint.where, blueprint.kind) +
                                  " depends on a launch outside its recording: name that in replay's .after");
    }
    after.push_back(node->count);
  }
  std::ranges::sort(after);
  after.erase(std::unique(after.begin(), after.end()), after.end());
  Launch handle = make_placeholder(id_, steps_.size());
  steps_.push_back({.gpu = gpu,
                    .count = blueprint.count,
                    .closure = KeptClosure(blueprint.closure),
                    .name = blueprint.name,
                    .priority = blueprint.priority,
                    .where = blueprint.where,
                    .after = std::move(after),
                    .reads = {blueprint.reads.begin(), blueprint.reads.end()},
                    .writes = {blueprint.writes.begin(), blueprint.writes.end()}});
  if (blueprint.count == 0) last_join_ = handle;
  return handle;
}

}  // namespace weft::detail
