#include "diagnosis/snapshot.hpp"

#include "execution/core.hpp"
#include "graph/node_pool.hpp"
#include "platform/text.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace weft::detail {
namespace {

using IdPairs = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

constexpr std::size_t longest_name = 60;

/// Numbers the distinct descriptions. Most launches have that of the one before.
class Labels {
 public:
  explicit Labels(std::vector<std::string>& texts) : texts_(texts) {}

  [[nodiscard]] std::uint32_t of(const char* name, std::source_location where, Kind kind) {
    if (texts_.empty() || kind != kind_ || where.line() != where_.line() || where.file_name() != where_.file_name() ||
        name_ != name) {
      name_ = name;
      where_ = where;
      kind_ = kind;
      const auto [entry, is_new] = numbers_.emplace(describe(printable(name_, longest_name), where_, kind_),
                                                    static_cast<std::uint32_t>(texts_.size()));
      if (is_new) texts_.push_back(entry->first);
      number_ = entry->second;
    }
    return number_;
  }

 private:
  std::vector<std::string>& texts_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::string name_;
  std::source_location where_;
  Kind kind_ = Kind::tasks;
  std::uint32_t number_ = 0;
};

Standing standing_of(const Node& node, Phase phase, bool has_predecessors) noexcept {
  if (phase != Phase::waiting) return phase == Phase::ready ? Standing::ready : Standing::running;
  if (node.kind == Kind::event && node.is_unset) return Standing::unset;
  if (node.kind == Kind::enqueue && !has_predecessors) return Standing::needs_stream;
  if (node.kind == Kind::message && !has_predecessors) return Standing::in_transit;
  return node.kind == Kind::device ? Standing::on_device : Standing::waiting;
}

/// See node.hpp: tasks may run without leaving Phase::waiting.
bool runs_while_waiting(const Node& node, Phase phase) noexcept {
  return phase == Phase::waiting && node.kind == Kind::tasks && node.pending.load(relaxed) == 0;
}

bool is_patient(const Node& node) noexcept {
  const bool waits_for_outside = node.kind == Kind::message ? node.transfer().can_be_recalled() : node.is_unset;
  return waits_for_outside && node.layout.has(Layout::has_timeout);
}

void add_waits(const std::vector<ThreadState>& threads, IdPairs& edges) {
  for (const ThreadState& thread : threads) {
    for (std::size_t depth = 1; depth < thread.levels.size(); ++depth) {
      edges.emplace_back(thread.levels[depth].running, thread.levels[depth].awaited);
      // Past the last level, the waits between the two are not on record.
      if (depth + 1 == ThreadState::most_levels && depth > 1) {
        edges.emplace_back(thread.levels[depth - 1].awaited, thread.levels[depth].running);
      }
    }
  }
}

}  // namespace

Adjacency::Adjacency(std::vector<std::pair<Place, Place>> edges, std::size_t launches) : starts_(launches + 1) {
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  targets_.reserve(edges.size());
  for (const auto& [from, to] : edges) {
    ++starts_[from + 1];
    targets_.push_back(to);
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

Snapshot::Snapshot(Core& core) : threads(thread_states(core)) {
  Labels label_numbers(labels);
  IdPairs edges;
  for_each_pending_node(core.graph.id, [&](Node& node, Phase phase) {
    if (node.kind == Kind::blocking) return;  // Its frames stand for it.
    const std::uint64_t id = node.weak().id;
    const std::size_t edges_before = edges.size();
    if (runs_while_waiting(node, phase)) phase = Phase::running;
    if (phase == Phase::waiting) for_each_prerequisite(node, [&](WeakNode other) { edges.emplace_back(id, other.id); });
    if (node.kind == Kind::group && node.inner != nullptr) {
      for (const Members::Member& member : node.inner->members.from(0)) groups_.emplace_back(member.node.id, id);
    }
    launches.push_back({.id = id,
                        .epoch = node.group != nullptr ? node.group->epoch.get() : no_epoch,
                        .count = node.count,
                        .label = label_numbers.of(node.name, node.where, node.kind),
                        .standing = standing_of(node, phase, edges.size() != edges_before),
                        .is_group = node.kind == Kind::group,
                        .is_patient = is_patient(node)});
    if (node.kind == Kind::device) merged_.emplace_back(Handles::node(node.offload->enqueue)->weak().id, id);
    if (owns_offload(node.kind)) whereabouts.emplace(id, node.offload->whereabouts());
  });
  for (const ThreadState& thread : threads) {
    for (const ThreadState::Blocking& loop : thread.blocking) {
      launches.push_back({loop.id, loop.epoch, loop.count,
                          label_numbers.of(loop.name.c_str(), loop.where, Kind::blocking), Standing::running});
    }
  }
  std::ranges::sort(launches, {}, &Pending::id);
  launches.erase(std::ranges::unique(launches, {}, &Pending::id).begin(), launches.end());

  // While its enqueue node is pending, that says how a GPU launch stands.
  const IdPairs halves = std::exchange(merged_, {});
  std::vector<bool> is_merged(launches.size());
  for (const auto& [enqueue, device] : halves) {
    const Place first = place_of(enqueue);
    if (first == nowhere) continue;
    Pending& whole = launches[place_of(device)];
    whole.standing = launches[first].standing;
    whole.count = launches[first].count;
    is_merged[first] = true;
  }
  std::erase_if(launches, [&](const Pending& launch) { return is_merged[&launch - launches.data()]; });
  merged_ = halves;
  std::ranges::sort(merged_);
  std::ranges::sort(groups_);

  note_loops();
  add_waits(threads, edges);
  std::vector<std::pair<Place, Place>> resolved;
  for (const auto& [from, to] : edges) {
    const std::pair edge{place_of(from), place_of(to)};
    if (edge.first != nowhere && edge.second != nowhere && edge.first != edge.second) resolved.push_back(edge);
  }
  needs = Adjacency(resolved, launches.size());
  for (auto& [from, to] : resolved) std::swap(from, to);
  needed_by = Adjacency(std::move(resolved), launches.size());
}

void Snapshot::note_loops() {
  for (const ThreadState& thread : threads) {
    for (const ThreadState::Loop& loop : thread.loops) {
      const Place place = place_of(loop.id);
      if (place == nowhere) continue;
      launches[place].has_unclaimed_tasks |= loop.has_unclaimed_tasks;
      launches[place].runs_alone |= loop.runs_alone;
    }
  }
}

Place Snapshot::group_of(Place place) const noexcept {
  const auto found = std::ranges::lower_bound(groups_, std::pair{launches[place].id, no_launch});
  return found != groups_.end() && found->first == launches[place].id ? place_of(found->second) : nowhere;
}

Place Snapshot::place_of(std::uint64_t id) const noexcept {
  const auto half = std::ranges::lower_bound(merged_, std::pair{id, no_launch});
  if (half != merged_.end() && half->first == id) id = half->second;
  const auto found = std::ranges::lower_bound(launches, id, {}, &Pending::id);
  return found != launches.end() && found->id == id ? static_cast<Place>(found - launches.begin()) : nowhere;
}

}  // namespace weft::detail
