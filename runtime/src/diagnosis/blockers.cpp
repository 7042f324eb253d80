#include "diagnosis/blockers.hpp"

#include <algorithm>
#include <tuple>

namespace weft::detail {
namespace {

/// Weighing a root walks all that is behind it.
constexpr std::size_t most_weighed = 16;

Blocker weigh(const Snapshot& snapshot, Place root) {
  Blocker blocker{root};
  std::vector<Place> reached_from(snapshot.launches.size(), nowhere);
  reached_from[root] = root;
  const auto spread_from = [&](Place from) {
    for (const Place next : snapshot.needed_by.of(from)) {
      if (reached_from[next] != nowhere) continue;
      reached_from[next] = from;
      blocker.behind.push_back(next);
    }
  };
  spread_from(root);
  for (std::size_t done = 0; done < blocker.behind.size();) spread_from(blocker.behind[done++]);

  Place end = blocker.behind.empty() ? root : blocker.behind.back();
  for (const ThreadState& thread : snapshot.threads) {
    const Place awaited = snapshot.place_of(thread.levels.front().awaited);
    if (awaited != nowhere && reached_from[awaited] != nowhere) end = awaited;
  }
  for (; end != root; end = reached_from[end]) blocker.path.push_back(end);
  blocker.path.push_back(root);
  std::ranges::reverse(blocker.path);
  return blocker;
}

/// The launches in whose own code some thread is, with how far the last such thread has come.
std::map<Place, std::size_t> executing(const Snapshot& snapshot) {
  std::map<Place, std::size_t> indices;
  for (const ThreadState& thread : snapshot.threads) {
    const ThreadState::Level& level = thread.levels.back();
    if (thread.is_in_task() && !thread.is_waiting())
      indices[snapshot.place_of(level.running)] = std::max(level.index + 1, level.batch_end);
  }
  return indices;
}

/// Follows needs from `place` until one comes again, and returns that round, from a group on.
std::vector<Place> cycle_from(const Snapshot& snapshot, Place place) {
  std::vector<Place> path;
  std::vector<bool> is_seen(snapshot.launches.size());
  for (; !is_seen[place]; place = snapshot.needs.of(place).front()) {
    if (snapshot.needs.of(place).empty()) return {};
    is_seen[place] = true;
    path.push_back(place);
  }
  path.erase(path.begin(), std::ranges::find(path, place));
  const auto group = std::ranges::find_if(path, [&](Place one) { return snapshot.launches[one].is_group; });
  if (group == path.end()) return {};
  std::ranges::rotate(path, group);
  return path;
}

bool is_idle(const Snapshot& snapshot, std::span<const Place> roots) {
  const auto is_patient = [&](Place place) { return snapshot.launches[place].is_patient; };
  const auto is_unused_event = [&](Place place) {
    const Snapshot::Pending& launch = snapshot.launches[place];
    return launch.standing == Standing::unset && snapshot.needed_by.of(place).empty() &&
           std::ranges::none_of(snapshot.threads, [&](const auto& one) { return one.levels[0].awaited == launch.id; });
  };
  return std::ranges::any_of(roots, is_patient) &&
         std::ranges::all_of(roots, [&](Place place) { return is_patient(place) || is_unused_event(place); });
}

}  // namespace

std::vector<bool> needed_launches(const Snapshot& snapshot, std::span<const OpenWait> waits) {
  std::vector<bool> needed(snapshot.launches.size(), waits.empty());
  std::vector<Place> unvisited;
  const auto add = [&](Place place) {
    if (place == nowhere || needed[place]) return;
    needed[place] = true;
    unvisited.push_back(place);
  };
  for (const OpenWait& wait : waits) {
    add(snapshot.place_of(wait.awaited));
    for (Place place = 0; wait.synced_epoch != no_epoch && place < needed.size(); ++place) {
      const std::uint64_t epoch = snapshot.launches[place].epoch;
      if (epoch != no_epoch && epoch <= wait.synced_epoch) add(place);
    }
  }
  while (!unvisited.empty()) {
    const Place place = unvisited.back();
    unvisited.pop_back();
    for (const Place other : snapshot.needs.of(place)) add(other);
  }
  return needed;
}

Blockers find_blockers(const Snapshot& snapshot, const std::vector<bool>& needed) {
  Blockers found;
  const std::map<Place, std::size_t> running = executing(snapshot);
  std::vector<Place> roots;
  for (Place place = 0; place < needed.size(); ++place) {
    if (!needed[place]) continue;
    const Snapshot::Pending& launch = snapshot.launches[place];
    const auto index = running.find(place);
    const bool has_later_tasks = launch.runs_alone && index != running.end() && index->second < launch.count;
    if (launch.standing == Standing::ready || launch.has_unclaimed_tasks || has_later_tasks) {
      if (found.unserved_count++ == 0) found.unserved = weigh(snapshot, place);
    }
    const bool is_gpu_work = launch.standing == Standing::on_device || launch.standing == Standing::needs_stream;
    if (index != running.end() || launch.standing == Standing::unset || launch.standing == Standing::in_transit ||
        (is_gpu_work && snapshot.needs.of(place).empty())) {
      roots.push_back(place);
    }
  }

  found.root_count = roots.size();
  found.is_idle = !found.unserved && is_idle(snapshot, roots);
  if (const auto first = std::ranges::find(needed, true); roots.empty() && !found.unserved && first != needed.end()) {
    found.cycle = cycle_from(snapshot, static_cast<Place>(first - needed.begin()));
  }
  // What is running comes first: it may be what would set an event. There may be a million events that nothing needs.
  std::ranges::sort(roots, {}, [&](Place place) {
    const Standing standing = snapshot.launches[place].standing;
    const bool is_passive = standing == Standing::unset || standing == Standing::needs_stream;
    return std::tuple(is_passive, snapshot.launches[place].is_patient, snapshot.needed_by.of(place).empty(), place);
  });
  roots.resize(std::min(roots.size(), most_weighed));
  for (const Place place : roots) {
    Blocker root = weigh(snapshot, place);
    const auto is_lighter = [&](const Blocker& other) {
      return !snapshot.launches[place].is_patient && other.behind.size() < root.behind.size();
    };
    const auto position = std::ranges::find_if(found.roots, is_lighter);
    found.roots.insert(position, std::move(root));
  }
  return found;
}

}  // namespace weft::detail
