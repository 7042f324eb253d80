#include "waiting/wait_graph.hpp"

#include "lane.hpp"
#include "log.hpp"

#include <weft/errors.hpp>

#include <algorithm>

namespace weft::detail {

WaitGraph::Blocked::Blocked(WaitGraph& graph, Lane& lane, Node& target, const Watcher* watcher)
    : graph_(graph), parker_(lane.parker), frames_(lane.frame), target_(target), watcher_(watcher) {
  if (frames_ == nullptr) return;
  const std::scoped_lock lock(graph_.mutex_);
  graph_.blocked_.push_back(this);
  graph_.break_cycle_through(*this);
}

WaitGraph::Blocked::~Blocked() {
  if (frames_ == nullptr) return;
  const std::scoped_lock lock(graph_.mutex_);
  std::erase(graph_.blocked_, this);
}

void WaitGraph::Blocked::throw_if_chosen() {
  if (frames_ == nullptr) return;
  std::unique_lock lock(graph_.mutex_);
  std::erase(graph_.blocked_, this);
  lock.unlock();
  if (cycle_.empty()) return;
  graph_.log_.write(LogLevel::error, cycle_);
  throw Deadlock(cycle_);
}

void WaitGraph::break_cycle_through(Blocked& start) {
  // A blocking run's caller can be on several cycles, and each needs a wait of its own to give up.
  for (Blocked* chosen = nullptr; chosen != &start;) {
    std::vector<const Blocked*> visited;
    std::vector<Step> path;
    if (!find_path(start, start, visited, path)) return;
    // The path ends at `start`. Runs nest like a tree, so some sleeper on a cycle is a wait.
    const auto last_wait =
        std::find_if(path.rbegin(), path.rend(), [](const Step& step) { return step.holder->watcher_; });
    chosen = last_wait->holder;
    std::rotate(path.begin(), last_wait.base(), path.end());
    chosen->cycle_ = describe_cycle(path);
    std::erase(blocked_, chosen);
    chosen->parker_.unpark();
  }
}

bool WaitGraph::find_path(const Blocked& from, const Blocked& goal, std::vector<const Blocked*>& visited,
                          std::vector<Step>& path) const {
  for (Blocked* holder : blocked_) {
    if (std::ranges::find(visited, holder) != visited.end()) continue;
    for (const Frame* frame = holder->frames_; frame != nullptr; frame = frame->outer) {
      const Watch* watch = nullptr;
      if (from.watcher_ != nullptr) {
        const NodeLock lock(frame->node);
        watch = find_watch(frame->node, from.watcher_);
      }
      if (watch == nullptr && &frame->node != &from.target_) continue;
      visited.push_back(holder);
      path.push_back({holder, frame, watch});
      if (holder == &goal || find_path(*holder, goal, visited, path)) return true;
      path.pop_back();
      break;
    }
  }
  return false;
}

std::string WaitGraph::describe_cycle(const std::vector<Step>& path) {
  // No launch on the cycle can end, so all their names are safe to read.
  std::vector<std::pair<const char*, const Node*>> steps;
  for (const Step& step : path) {
    std::vector<const Node*> nodes;
    for (const Watch* watch = step.watch; watch != nullptr; watch = watch->needed_by) nodes.push_back(watch->node.node);
    if (nodes.empty()) nodes.push_back(&step.held->node);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      if (node == nodes.rbegin()) {
        steps.emplace_back("waits for", *node);
      } else if ((*node)->kind != Kind::enqueue || steps.back().second->kind != Kind::device) {
        steps.emplace_back("which depends on", *node);
      }
    }
    const auto outermost = static_cast<std::ptrdiff_t>(steps.size());
    for (const Frame* frame = step.holder->frames_; frame != step.held; frame = frame->outer) {
      steps.emplace(steps.begin() + outermost, "waits for", &frame->node);
    }
  }

  constexpr std::size_t shown_at_each_end = 10;
  std::string text = "deadlock: this wait would never return\n  a task of " + describe(*steps.back().second);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (i == shown_at_each_end && steps.size() > 2 * shown_at_each_end + 1) {
      text += "\n  ... " + std::to_string(steps.size() - 2 * shown_at_each_end) + " more steps ...";
      i = steps.size() - shown_at_each_end;
    }
    const auto& [relation, node] = steps[i];
    const bool by_task = i != 0 && std::string_view(relation) == "waits for";
    text += std::string("\n  ") + (by_task ? "a task of which " : "") + relation + " " + describe(*node);
  }
  return text;
}

}  // namespace weft::detail
