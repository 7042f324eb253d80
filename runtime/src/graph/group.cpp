#include "graph/group.hpp"

#include "graph/edges.hpp"
#include "graph/failure_ledger.hpp"
#include "platform/step_count.hpp"

namespace weft::detail {
namespace {

/// Moves the reported ones to a list of their own.
Failure* take_reported(Group& group) noexcept {
  Failure* reported = nullptr;
  for (Failure** link = &group.own_failures; *link != nullptr;) {
    Failure& failure = **link;
    if (failure.reported) {
      *link = std::exchange(failure.next_in_group, std::exchange(reported, &failure));
      --group.own_failure_count;
    } else {
      link = &failure.next_in_group;
    }
  }
  group.prune_at = 2 * group.own_failure_count + 16;
  return reported;
}

/// Returns the handled ones that it has forgotten, since nothing else has them and so they cannot come again.
Failure* note_foreign(Group& group, Failure& failure, bool is_handled) noexcept {
  try {
    if (!group.foreign_failures) group.foreign_failures = std::make_unique<ForeignFailures>();
    auto& [entries, arrivals, prune_at] = *group.foreign_failures;
    auto& entry = entries.try_emplace(&failure, ForeignFailures::Entry{FailureRef(&failure), arrivals++}).first->second;
    if (is_handled) entry.arrival = ForeignFailures::handled;
    if (entries.size() <= prune_at) return nullptr;
    Failure* forgotten = nullptr;
    std::erase_if(entries, [&](const auto& pair) {
      Failure& old = *pair.second.failure;
      if (pair.second.arrival != ForeignFailures::handled || old.references.load() != 1) return false;
      retain(old);
      old.next_in_group = std::exchange(forgotten, &old);
      return true;
    });
    prune_at = 2 * entries.size() + 16;
    return forgotten;
  } catch (const std::bad_alloc&) {
    if (!is_handled) set_failure(*group.node, failure, Phase::failed);
    return nullptr;
  }
}

/// One of a group inside this one may have skipped a member before it came to be this group's own.
Failure* first_unhandled(const ForeignFailures& foreign, std::uint64_t own_id) noexcept {
  Failure* first = nullptr;
  std::uint64_t earliest = ForeignFailures::handled;
  for (const auto& [key, entry] : foreign.entries) {
    if (entry.arrival >= earliest || entry.failure->home == own_id) continue;
    first = entry.failure.get();
    earliest = entry.arrival;
  }
  return first;
}

Failure* reversed(Failure* failures) noexcept {
  Failure* result = nullptr;
  while (failures != nullptr) failures = std::exchange(failures->next_in_group, std::exchange(result, failures));
  return result;
}

}  // namespace

void Members::add(WeakNode node, bool is_event, const std::atomic<std::uint64_t>& unfinished) {
  if (list_.size() == list_.capacity()) [[unlikely]] {
    make_room(unfinished.load(relaxed) & ~Group::closed);
  }
  list_.emplace_back() = {node, next_place_ + (is_event ? 1 : 0)};
  next_place_ += 2;
}

[[gnu::noinline]] void Members::make_room(std::uint64_t unfinished) {
  if (2 * unfinished < list_.size()) {
    std::erase_if(list_, [](const Member& one) {
      count_step();
      return !is_pending(one.node);
    });
  }
  list_.reserve(std::max<std::size_t>(2 * list_.size(), 4));
}

void Members::clear() noexcept {
  list_.clear();
  if (list_.capacity() > tuning::most_members_kept) list_ = decltype(list_)();
}

bool is_within(const Group& group, Node& outer) noexcept {
  std::size_t depth = SIZE_MAX;
  if (const NodeLock lock{outer}; lock && outer.inner != nullptr) depth = outer.inner->depth;
  const Group* around = &group;
  while (around->depth > depth) around = around->outer;
  return around->node == &outer;
}

[[gnu::noinline]] Failure* tell_group_of_failure(Node& node) noexcept {
  Failure& failure = *node.failure;
  Group* group = node.group;
  const std::uint64_t id = group != nullptr && group->node != nullptr ? group->node->weak().id : Failure::in_no_group;
  std::uint64_t home = Failure::homeless;
  const bool begins_here = failure.home.compare_exchange_strong(home, id);
  if (id == Failure::in_no_group || home == id) return nullptr;
  const NodeLock lock(*group->node);
  if (!begins_here) return note_foreign(*group, failure, false);
  retain(failure);
  failure.next_in_group = std::exchange(group->own_failures, &failure);
  return ++group->own_failure_count > group->prune_at ? take_reported(*group) : nullptr;
}

[[gnu::noinline]] void release_all(Failure* failures) noexcept {
  while (failures != nullptr) release(*std::exchange(failures, failures->next_in_group));
}

[[gnu::noinline]] void note_handled(Group& group, Failure& failure) noexcept {
  if (group.node == nullptr || failure.home == group.node->weak().id) return;
  Failure* forgotten = nullptr;
  if (const NodeLock lock{*group.node}) forgotten = note_foreign(group, failure, true);
  release_all(forgotten);
}

void conclude(Group& group, FailureLedger& ledger) noexcept {
  Node& node = *group.node;
  Failure* others = reversed(std::exchange(group.own_failures, nullptr));
  Failure** first = &others;
  while (*first != nullptr && (*first)->reported) first = &(*first)->next_in_group;
  const std::unique_ptr<ForeignFailures> foreign = std::move(group.foreign_failures);
  const Launch start = std::move(group.start);
  FailureRef verdict;
  {
    const NodeLock lock(node);
    node.inner = nullptr;
    if (const Node* gate = Handles::node(start); gate != nullptr && gate->failure != nullptr) {
      set_failure(node, *gate->failure, Phase::skipped);
    }
    if (node.failure == nullptr && *first != nullptr) {
      verdict = FailureRef::adopt(*std::exchange(*first, (*first)->next_in_group));
      verdict->home = Failure::homeless;  // It now begins in the group around this one.
      set_failure(node, *verdict, Phase::failed);
    }
    if (Failure* outside = foreign ? first_unhandled(*foreign, node.weak().id) : nullptr) {
      set_failure(node, *outside, Phase::failed);
    }
  }
  ledger.log_lost(others, &Failure::next_in_group);
  for (Failure* failure = others; failure != nullptr; failure = failure->next_in_group) ledger.report(*failure);
  release_all(others);
  group.members.clear();
  group.own_failure_count = group.prune_at = 0;
  group.stop_cause = {};
}

}  // namespace weft::detail
