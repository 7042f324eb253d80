#include "execution/deadlocks.hpp"

#include "execution/lane.hpp"
#include "platform/step_count.hpp"

#include <weft/errors.hpp>

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace weft::detail {

/// A depth-first search along what each launch or loop needs in order to end.
class CycleSearch {
 public:
  using Blocked = Deadlocks::Blocked;

  explicit CycleSearch(Blocked* first) {
    for (Blocked* sleeper = first; sleeper != nullptr; sleeper = sleeper->next_) {
      if (sleeper->is_chosen()) continue;
      starts_.push_back(target_of(*sleeper));
      for (const Frame* frame = &sleeper->lane_.frames.top(); frame->outer != nullptr; frame = frame->outer) {
        count_step();
        if (frame->use == Frame::Use::running) holders_.emplace(vertex_of(*frame).key(), Hold{sleeper, frame});
      }
    }
  }

  void break_cycles() {
    for (const Vertex& start : starts_) {
      while (find_cycle(start)) {
      }
    }
  }

 private:
  /// A launch, or else the root of a `run` or `join`.
  struct Vertex {
    WeakNode launch{};
    const Frame* root = nullptr;

    [[nodiscard]] std::uint64_t key() const noexcept {
      return root != nullptr ? ~reinterpret_cast<std::uintptr_t>(root) : launch.id;
    }
  };

  struct Hold {
    Blocked* sleeper = nullptr;
    const Frame* frame = nullptr;
  };

  /// A need for `to`: of a sleeper that holds the vertex before, or else by an edge of the graph.
  struct Need {
    Vertex to;
    Hold by{};
  };

  struct Visit {
    Need arrived_by;
    std::size_t first_need;  ///< Its needs that are still to be followed are those from here on.
  };

  enum class Mark : std::uint8_t { unseen, on_path, cleared };

  [[nodiscard]] static Vertex vertex_of(const Frame& frame) noexcept {
    return frame.loop.root != nullptr ? Vertex{.root = frame.loop.root} : Vertex{.launch = frame.loop.node->weak()};
  }
  [[nodiscard]] static Vertex target_of(const Blocked& sleeper) noexcept {
    const Scope& scope = sleeper.scope_;
    return scope.watcher != nullptr ? Vertex{.launch = scope.watcher->target.weak()} : Vertex{.root = scope.root};
  }

  void visit(const Need& need) {
    count_step();
    marks_[need.to.key()] = Mark::on_path;
    path_.push_back({need, needs_.size()});
    const auto [first, last] = holders_.equal_range(need.to.key());
    for (auto entry = first; entry != last; ++entry) {
      const Hold& hold = entry->second;
      if (!hold.sleeper->is_chosen()) needs_.push_back({target_of(*hold.sleeper), hold});
    }
    if (need.to.root != nullptr) return;
    if (const NodeLock lock{need.to.launch}; lock && lock.phase() == Phase::waiting) {
      for_each_prerequisite(*need.to.launch.node, [&](WeakNode other) { needs_.push_back({{.launch = other}}); });
    }
  }

  /// Breaks a cycle that can be reached from `start`, and says whether there was one.
  bool find_cycle(const Vertex& start) {
    if (marks_[start.key()] == Mark::cleared) return false;
    for (visit({start}); !path_.empty();) {
      if (needs_.size() == path_.back().first_need) {
        marks_[path_.back().arrived_by.to.key()] = Mark::cleared;
        path_.pop_back();
        continue;
      }
      const Need need = needs_.back();
      needs_.pop_back();
      const Mark mark = marks_[need.to.key()];
      if (mark == Mark::unseen) visit(need);
      if (mark != Mark::on_path || !break_cycle(need)) continue;
      for (const Visit& visited : std::exchange(path_, {})) marks_[visited.arrived_by.to.key()] = Mark::unseen;
      needs_.clear();
      return true;
    }
    return false;
  }

  // The last to come of the sleepers that wait for a launch gives up. Loops nest like a tree, so there is one unless
  // edges alone lead from a group's member back to the group, which is left to the stall report.
  [[nodiscard]] bool break_cycle(const Need& closing) {
    std::vector<Need> cycle{closing};
    for (auto visited = path_.rbegin(); visited->arrived_by.to.key() != closing.to.key(); ++visited) {
      cycle.push_back(visited->arrived_by);
    }
    std::ranges::reverse(cycle);
    const auto chosen = std::ranges::max_element(cycle, {}, [](const Need& need) {
      return need.by.sleeper != nullptr && need.to.root == nullptr ? need.by.sleeper->arrival_ : 0;
    });
    if (chosen->by.sleeper == nullptr || chosen->to.root != nullptr) return false;
    Blocked& sleeper = *chosen->by.sleeper;
    std::ranges::rotate(cycle, chosen + 1);
    sleeper.deadlock_ = std::make_exception_ptr(Deadlock(describe_cycle(cycle)));
    sleeper.is_chosen_.store(true, std::memory_order_release);
    sleeper.lane_.sleeper.latch.parker.unpark();
    return true;
  }

  /// A timeout may end a launch of the cycle at any moment.
  [[nodiscard]] static bool is_of_kind(const Vertex& vertex, Kind kind) noexcept {
    if (vertex.root != nullptr) return false;
    const NodeLock lock(vertex.launch);
    return lock && vertex.launch.node->kind == kind;
  }
  [[nodiscard]] static std::string name(const Vertex& vertex) {
    if (vertex.root != nullptr) return describe(*vertex.root);
    const NodeLock lock(vertex.launch);
    return lock ? describe(*vertex.launch.node) : "a launch that has just ended";
  }

  /// The cycle ends with the chosen wait.
  [[nodiscard]] static std::string describe_cycle(const std::vector<Need>& cycle) {
    std::vector<std::pair<bool, Vertex>> steps;  // Whether it is waited for, or only depended on.
    for (const Need& need : cycle) {
      const Frame* top = need.by.sleeper != nullptr ? &need.by.sleeper->lane_.frames.top() : nullptr;
      for (const Frame* frame = need.by.frame; frame != top;) {
        frame = frame->inner;
        // A root that is joining has its own chunks above it, unless the thread has taken some of a loop further in.
        const Vertex vertex = vertex_of(*frame);
        const bool is_step = frame->use == Frame::Use::running || (frame->use == Frame::Use::joining && frame != top &&
                                                                   vertex_of(*frame->inner).key() != vertex.key());
        if (is_step) steps.emplace_back(true, vertex);
      }
      const bool is_second_half = top == nullptr && is_of_kind(need.to, Kind::enqueue) && !steps.empty() &&
                                  is_of_kind(steps.back().second, Kind::device);
      if (!is_second_half) steps.emplace_back(top != nullptr, need.to);
    }
    std::ranges::rotate(steps, steps.end() - 1);

    constexpr std::size_t shown_at_each_end = 10;
    std::string text = "deadlock: this wait would never return\n  ";
    text += (is_of_kind(steps.back().second, Kind::group) ? "the build of " : "a task of ") + name(steps.back().second);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (i == shown_at_each_end && steps.size() > 2 * shown_at_each_end + 1) {
        text += "\n  ... " + std::to_string(steps.size() - 2 * shown_at_each_end) + " more steps ...";
        i = steps.size() - shown_at_each_end;
      }
      const auto& [is_awaited, vertex] = steps[i];
      const char* relation = i == 0 ? "waits for " : "a task of which waits for ";
      if (!is_awaited) relation = is_of_kind(steps[i - 1].second, Kind::group) ? "which holds " : "which depends on ";
      text.append("\n  ").append(relation).append(name(vertex));
    }
    return text;
  }

  std::vector<Vertex> starts_;
  std::unordered_multimap<std::uint64_t, Hold> holders_;
  std::unordered_map<std::uint64_t, Mark> marks_;
  std::vector<Visit> path_;
  std::vector<Need> needs_;
};

void Deadlocks::enter(Blocked& blocked) noexcept {
  if (blocked.arrival_ != 0) return;
  const std::scoped_lock lock(mutex_);
  blocked.arrival_ = ++arrivals_;
  blocked.link_ = &first_;
  blocked.next_ = std::exchange(first_, &blocked);
  if (blocked.next_ != nullptr) blocked.next_->link_ = &blocked.next_;
}

void Deadlocks::leave(Blocked& blocked) noexcept {
  if (blocked.arrival_ == 0) return;
  const std::scoped_lock lock(mutex_);
  blocked.arrival_ = 0;
  *blocked.link_ = blocked.next_;
  if (blocked.next_ != nullptr) blocked.next_->link_ = blocked.link_;
}

void Deadlocks::prove(const Blocked& blocked) noexcept {
  if (blocked.arrival_ == 0) return;
  const std::scoped_lock lock(mutex_);
  if (blocked.arrival_ > searched_arrivals_ && Clock::now() >= next_search_) search();
}

void Deadlocks::prove_now() noexcept {
  const std::scoped_lock lock(mutex_);
  if (arrivals_ > searched_arrivals_) search();
}

void Deadlocks::search() noexcept {
  const auto start = Clock::now();
  try {
    CycleSearch(first_).break_cycles();
    searched_arrivals_ = arrivals_;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next nap tries again.
  }
  next_search_ = Clock::now() + tuning::pause_per_proof * (Clock::now() - start);
}

}  // namespace weft::detail
