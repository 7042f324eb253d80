#include "diagnosis/happens_before.hpp"

#include "platform/step_count.hpp"

#include <algorithm>
#include <utility>

namespace weft::detail {

class HappensBefore::Front {
 public:
  Front(std::vector<Vertex>& moments, std::vector<Moment> Vertex::* edges, Moment start, std::uint64_t mark)
      : moments_(moments), edges_(edges), mark_(mark) {
    reach(start);
  }

  /// The far end of the next edge, newest first, or `no_moment` once there are no more.
  [[nodiscard]] Moment next() noexcept {
    count_step();
    for (; visited_ < reached_.size(); ++visited_, followed_ = 0) {
      const std::vector<Moment>& edges = moments_[reached_[visited_]].*edges_;
      if (followed_ < edges.size()) return edges[edges.size() - ++followed_];
    }
    return no_moment;
  }
  [[nodiscard]] bool has_reached(Moment moment) const noexcept { return moments_[moment].last_search == mark_; }
  void reach(Moment moment) {
    if (std::exchange(moments_[moment].last_search, mark_) != mark_) reached_.push_back(moment);
  }

 private:
  std::vector<Vertex>& moments_;
  std::vector<Moment> Vertex::* edges_;
  std::uint64_t mark_;
  std::vector<Moment> reached_;
  std::size_t visited_ = 0;
  std::size_t followed_ = 0;
};

Moment HappensBefore::add(std::vector<Moment> after, std::uint64_t horizon, std::uint64_t epoch) {
  std::erase(after, no_moment);
  const Moment moment = moments_.size();
  Moment parent = no_moment;
  for (const Moment earlier : after) {
    horizon = std::max(horizon, moments_[earlier].horizon);
    if (moments_[earlier].depth >= moments_[parent].depth) parent = earlier;
    moments_[earlier].before.push_back(moment);
  }
  const Vertex& above = moments_[parent];
  const Vertex& jumped = moments_[above.jump];
  const bool doubles = above.depth - jumped.depth == jumped.depth - moments_[jumped.jump].depth;
  awaiting_sync_.push_back(moment);
  moments_.push_back({.after = std::move(after),
                      .horizon = horizon,
                      .epoch = epoch,
                      .parent = parent,
                      .jump = doubles ? jumped.jump : parent,
                      .depth = above.depth + 1});
  ++unsettled_count_;
  return moment;
}

Moment HappensBefore::join(std::span<const Moment> moments) {
  moments_.push_back({.after = {moments.begin(), moments.end()}, .is_join = true});
  return moments_.size() - 1;
}

void HappensBefore::settle(Moment moment) {
  ++settlements_;
  for (std::vector<Moment> unvisited{moment}; !unvisited.empty();) {
    Vertex& vertex = moments_[unvisited.back()];
    unvisited.pop_back();
    if (vertex.settled_at != unsettled) continue;
    vertex.settled_at = settlements_;
    --unsettled_count_;
    unvisited.insert(unvisited.end(), vertex.after.begin(), vertex.after.end());
  }
}

void HappensBefore::settle_epochs(std::uint64_t last_epoch) {
  std::erase_if(awaiting_sync_, [&](Moment moment) {
    if (moments_[moment].epoch <= last_epoch) settle(moment);
    return moments_[moment].settled_at != unsettled;
  });
}

void HappensBefore::clear() {
  moments_.clear();
  moments_.emplace_back();
  awaiting_sync_.clear();
  unsettled_count_ = 0;
}

bool HappensBefore::is_ancestor(Moment earlier, Moment later) const noexcept {
  const std::size_t depth = moments_[earlier].depth;
  while (moments_[later].depth > depth) {
    count_step();
    const Vertex& vertex = moments_[later];
    later = moments_[vertex.jump].depth >= depth ? vertex.jump : vertex.parent;
  }
  return later == earlier;
}

// Every edge goes deeper, so both ends stay between the two depths.
Moment HappensBefore::search(Moment earlier, Moment later) {
  if (is_ancestor(earlier, later)) return earlier;
  const std::size_t least = moments_[earlier].depth;
  const std::size_t most = moments_[later].depth;
  if (least >= most) return no_moment;
  searches_ += 2;
  Front forward(moments_, &Vertex::before, earlier, searches_ - 1);
  Front backward(moments_, &Vertex::after, later, searches_);
  for (;;) {
    const Moment ahead = forward.next();
    if (ahead == no_moment) return no_moment;
    if (moments_[ahead].depth <= most && !forward.has_reached(ahead)) {
      if (is_ancestor(ahead, later)) return ahead;
      if (backward.has_reached(ahead)) break;
      forward.reach(ahead);
    }
    const Moment behind = backward.next();
    if (behind == no_moment) return no_moment;
    if (forward.has_reached(behind)) break;
    if (moments_[behind].depth > least) backward.reach(behind);
  }
  // The two met off the line of ancestors. A shortcut spares the moments after this one the same walk.
  moments_[later].after.push_back(earlier);
  return later;
}

std::optional<HappensBefore::Proof> HappensBefore::renew_proof(Moment earlier, Moment later) {
  const Vertex& vertex = moments_[earlier];
  const std::uint64_t horizon = moments_[later].horizon;
  if (vertex.settled_at <= horizon) return Proof{.horizon = vertex.settled_at};
  if (!vertex.proof || vertex.proof->horizon > horizon) return std::nullopt;
  const auto [witness, needed] = *vertex.proof;
  if (is_ancestor(witness, later)) return vertex.proof;
  const Moment met = vertex.is_join ? search(witness, later) : no_moment;
  return met != no_moment ? std::optional(Proof{met, needed}) : std::nullopt;
}

std::optional<HappensBefore::Proof> HappensBefore::prove(Moment earlier, Moment later) {
  if (const std::optional<Proof> known = renew_proof(earlier, later)) return known;
  const Moment met = moments_[earlier].is_join ? no_moment : search(earlier, later);
  if (met == no_moment) return std::nullopt;
  return moments_[earlier].proof = Proof{met};
}

// Joins nest as deeply as a list of readers is long, so this keeps its own stack.
std::vector<Moment> HappensBefore::unordered(std::span<const Moment> earlier, Moment moment) {
  struct Level {
    Moment join;
    std::span<const Moment> left;
    std::optional<Proof> of_all = Proof{};
  };
  std::vector<Moment> found;
  ++queries_;
  for (std::vector<Level> levels{{no_moment, earlier}};;) {
    std::optional<Proof> proof;
    if (Level& level = levels.back(); level.left.empty()) {
      if (level.join == no_moment) return found;
      proof = level.of_all;
      if (proof) moments_[level.join].proof = proof;
      levels.pop_back();
    } else {
      const Moment next = level.left.front();
      level.left = level.left.subspan(1);
      proof = prove(next, moment);
      if (Vertex& vertex = moments_[next]; !proof && std::exchange(vertex.last_query, queries_) != queries_) {
        if (vertex.is_join) {
          levels.push_back({next, vertex.after});
          continue;
        }
        found.push_back(next);
      }
    }
    // All witnesses lie on one line of ancestors, so the last stands for them all.
    std::optional<Proof>& of_all = levels.back().of_all;
    of_all =
        of_all && proof
            ? std::optional(Proof{std::max(of_all->witness, proof->witness), std::max(of_all->horizon, proof->horizon)})
            : std::nullopt;
  }
}

}  // namespace weft::detail
