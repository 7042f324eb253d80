// Finds missing edges. A launch's start is a moment, after its predecessors' latest moments and after the moment at
// which a task made it. Each wait inside one of its tasks gives it a later moment. As it starts, its accesses are held
// against the earlier ones. A conflict is reported once both launches have ended, unless one has waited for the other
// by then. Where the order is in doubt it is assumed, so that a correct program stays silent.

#include "diagnosis/access_map.hpp"
#include "diagnosis/happens_before.hpp"
#include "diagnosis/tools.hpp"
#include "execution/core.hpp"
#include "execution/launching.hpp"
#include "platform/text.hpp"

#include <algorithm>
#include <charconv>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

namespace weft::detail {
namespace {

/// The TaskSystems that check, by id.
struct Checked {
  std::mutex mutex;
  std::map<std::uint64_t, Core*> cores;
};

constinit std::atomic<std::size_t> checked_count{0};

Checked& checked() {
  static auto* const never_destroyed = new Checked;  // A static TaskSystem may end later.
  return *never_destroyed;
}

class DependencyCheck : public Observer {
 public:
  DependencyCheck(Core& core, std::atomic<std::size_t>& found) : id_(core.graph.id), log_(core.log), found_(found) {
    const std::scoped_lock lock(checked().mutex);
    checked().cores.emplace(id_, &core);
    ++checked_count;
  }
  ~DependencyCheck() override {
    const std::scoped_lock lock(checked().mutex);
    checked().cores.erase(id_);
    --checked_count;
  }

  void launched(Lane& lane, WeakNode node, const Blueprint& blueprint) override {
    Record record{.epoch = node.node->epoch != nullptr ? node.node->epoch->number.get() : every_epoch};
    for (const Launch& launch : blueprint.after) {
      if (Node* predecessor = Handles::node(launch)) record.predecessors.push_back(predecessor->weak().id);
    }
    if (blueprint.count != 0) {
      record.reads.assign(blueprint.reads.begin(), blueprint.reads.end());
      record.writes.assign(blueprint.writes.begin(), blueprint.writes.end());
    }
    const std::scoped_lock lock(mutex_);
    record.horizon = order_.horizon();
    record.after = {moment_of_task(lane)};
    records_.emplace(node.id, std::move(record));
    ++pending_;
  }

  void tasks_begin(Lane& /*lane*/, Node& node) override {
    const std::scoped_lock lock(mutex_);
    Record& record = record_of(node);
    if (record.latest == no_moment) check(record, start(record), node);
  }

  void event_set(Lane& lane, Node& event) override {
    const std::scoped_lock lock(mutex_);
    Record& record = record_of(event);
    record.horizon = order_.horizon();
    record.after.push_back(moment_of_task(lane));
  }

  void ending(Lane& /*lane*/, Node& node) override {
    std::vector<std::string> messages;
    {
      const std::scoped_lock lock(mutex_);
      Record& record = record_of(node);
      start(record);
      record.has_ended = true;
      for (const Suspect& suspect : std::exchange(record.suspects, {})) {
        if (auto message = judge(suspect)) messages.push_back(std::move(*message));
      }
      --pending_;
    }
    for (const std::string& message : messages) log_.write(LogLevel::warn, message);
  }

  void waited(Lane& lane, Node& node) override {
    const std::scoped_lock lock(mutex_);
    const Moment end = latest_of(node.weak().id);
    if (end == no_moment) return;
    if (!lane.is_in_task()) {
      order_.settle(end);
      return forget_if_settled();
    }
    Record& waiter = record_of(running_node(lane));
    waiter.latest = order_.add({start(waiter), end}, 0, waiter.epoch);
  }

  void synced(Lane& /*lane*/, std::uint64_t epoch) override {
    const std::scoped_lock lock(mutex_);
    order_.settle_epochs(epoch);
    forget_if_settled();
  }

  void allocated(std::span<const std::byte> memory) override {
    const std::scoped_lock lock(mutex_);
    accesses_.forget(memory);
  }

 private:
  struct Accessor {
    std::uint64_t id;
    std::string label;
  };

  /// A conflict that nothing had ordered at `start`.
  struct Suspect {
    AccessMap::Conflict conflict;
    Moment start;
  };

  struct Record {
    std::uint64_t epoch;
    std::uint64_t horizon = 0;
    std::vector<std::uint64_t> predecessors{};
    std::vector<Moment> after{};
    std::vector<Region> reads{};
    std::vector<Region> writes{};
    Moment latest = no_moment;  ///< None until it starts.
    std::vector<Suspect> suspects{};
    bool has_ended = false;
  };

  Record& record_of(Node& node) { return records_.at(node.weak().id); }

  /// A launch that is no longer on record was settled.
  [[nodiscard]] Moment latest_of(std::uint64_t id) const {
    const auto found = records_.find(id);
    return found != records_.end() ? found->second.latest : no_moment;
  }

  /// Returns the launch's latest moment, which is its start if it had none.
  Moment start(Record& record) {
    if (record.latest != no_moment) return record.latest;
    for (const std::uint64_t id : std::exchange(record.predecessors, {})) record.after.push_back(latest_of(id));
    return record.latest = order_.add(std::move(record.after), record.horizon, record.epoch);
  }

  Moment moment_of_task(Lane& lane) { return lane.is_in_task() ? start(record_of(running_node(lane))) : no_moment; }

  void check(Record& record, Moment now, Node& node) {
    if (record.reads.empty() && record.writes.empty()) return;
    accessors_[now] = {node.weak().id, describe(printable(node.name), node.where, node.kind)};
    std::vector<AccessMap::Conflict> conflicts;
    for (const Region& region : record.reads) accesses_.access(region.bytes(), false, now, conflicts);
    for (const Region& region : record.writes) accesses_.access(region.bytes(), true, now, conflicts);
    std::vector<Moment> others(conflicts.size());
    std::ranges::transform(conflicts, others.begin(), &AccessMap::Conflict::other);
    others = order_.unordered(std::move(others), now);
    std::set<Moment> unordered(others.begin(), others.end());
    for (const AccessMap::Conflict& conflict : conflicts) {
      if (unordered.erase(conflict.other) != 0) record.suspects.push_back({conflict, now});
    }
  }

  /// Returns what is to be logged, if anything. A pair of names and places is reported once.
  std::optional<std::string> judge(const Suspect& suspect) {
    const Accessor& first = accessors_.at(suspect.conflict.other);
    const Accessor& second = accessors_.at(suspect.start);
    for (const Accessor* accessor : {&first, &second}) {
      Record& record = records_.at(accessor->id);
      if (record.has_ended) continue;
      record.suspects.push_back(suspect);
      return std::nullopt;
    }
    const std::pair<std::string, std::string> pair = std::minmax(first.label, second.label);
    if (reported_.contains(pair) || order_.unordered({suspect.conflict.other}, latest_of(second.id)).empty() ||
        order_.unordered({suspect.start}, latest_of(first.id)).empty()) {
      return std::nullopt;
    }
    reported_.insert(pair);
    ++found_;
    return message(suspect.conflict, first.label, second.label);
  }

  static std::string message(const AccessMap::Conflict& conflict, const std::string& first, const std::string& second) {
    std::array<char, 16> address{};
    char* end = std::to_chars(address.data(), address.data() + address.size(), conflict.address, 16).ptr;
    const auto line = [](const std::string& label, bool writes) {
      return "\n  " + label + (writes ? " writes" : " reads");
    };
    return "missing edge: nothing orders two launches that share " + counted(conflict.size, "byte", "bytes") +
           " at 0x" + std::string(address.data(), end) + line(first, conflict.other_writes) +
           line(second, conflict.writes);
  }

  void forget_if_settled() {
    if (pending_ != 0 || !order_.is_all_settled()) return;
    order_.clear();
    accesses_.clear();
    records_ = decltype(records_)();  // Unlike clear(), this does not take as long as the map was ever large.
    accessors_.clear();
  }

  const std::uint64_t id_;
  const Log& log_;
  std::atomic<std::size_t>& found_;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Record> records_;
  std::size_t pending_ = 0;
  HappensBefore order_;
  AccessMap accesses_;
  std::map<Moment, Accessor> accessors_;  ///< Of the starts in `accesses_`.
  std::set<std::pair<std::string, std::string>> reported_;
};

}  // namespace

std::unique_ptr<Observer> make_dependency_check(Core& core, std::atomic<std::size_t>& found) {
  return std::make_unique<DependencyCheck>(core, found);
}

void note_end_seen(Node& node) noexcept {
  if (checked_count.load(std::memory_order_relaxed) == 0) return;
  try {
    std::unique_lock lock(checked().mutex);
    const auto found = checked().cores.find(node.owner.load(std::memory_order_relaxed));
    const std::shared_ptr<Core> core =
        found != checked().cores.end() ? found->second->weak_from_this().lock() : nullptr;
    lock.unlock();
    if (core) core->observers.tell(&Observer::waited, core->lane(), node);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the child of a fork has no lane, and no launches.
  }
}

}  // namespace weft::detail
