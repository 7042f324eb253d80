// Finds missing edges. A launch's start is a moment, after its predecessors' latest moments and after the moment at
// which a task made it. Each wait inside one of its tasks gives it a later moment. As it starts, its accesses are held
// against the earlier ones. A conflict is reported once both launches have ended, unless one has waited for the other
// by then. Where the order is in doubt it is assumed, so that a correct program stays silent.

#include "diagnosis/happens_before.hpp"
#include "diagnosis/tools.hpp"
#include "execution/core.hpp"
#include "execution/launching.hpp"
#include "graph/access_map.hpp"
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

  [[nodiscard]] const char* title() const noexcept override { return "the dependency check"; }

  void launched(Lane& lane, WeakNode node, const Blueprint& blueprint) override {
    Record record{.epoch = node.node->group != nullptr ? node.node->group->epoch.get() : every_epoch};
    for (const Launch& launch : blueprint.after) {
      if (Node* predecessor = Handles::node(launch)) record.predecessors.push_back(predecessor->weak().id);
    }
    if (blueprint.count != 0 || blueprint.kind == Kind::message) {
      record.reads.assign(blueprint.reads.begin(), blueprint.reads.end());
      record.writes.assign(blueprint.writes.begin(), blueprint.writes.end());
    }
    const Turn turn(*this);
    record.horizon = order_.horizon();
    record.after = {moment_of_task(lane)};
    records_.emplace(node.id, std::move(record));
    ++pending_;
  }

  void tasks_begin(Lane& /*lane*/, Node& node) override { begin(node); }
  void posted(Node& node, const std::string& /*description*/) override { begin(node); }

  void event_set(Lane& lane, Node& event) override {
    const Turn turn(*this);
    Record& record = record_of(event);
    record.horizon = order_.horizon();
    record.after.push_back(moment_of_task(lane));
  }

  void ending(Lane& /*lane*/, Node& node) override {
    std::vector<std::string> messages;
    {
      const Turn turn(*this);
      Record& record = record_of(node);
      const Moment end = start(record);
      if (Node* group = group_node_of(node)) record_of(*group).after.push_back(end);
      record.has_ended = true;
      for (const Suspect& suspect : std::exchange(record.suspects, {})) {
        if (auto message = judge(suspect)) messages.push_back(std::move(*message));
      }
      --pending_;
    }
    for (const std::string& message : messages) log_.write(LogLevel::warn, message);
  }

  void waited(Lane& lane, Node& node) override {
    const Turn turn(*this);
    const Moment end = latest_of(node.weak().id);
    if (end == no_moment) return;
    Node* running = running_node(lane);
    if (running == nullptr) {
      order_.settle(end);
      return forget_if_settled();
    }
    Record& waiter = record_of(*running);
    waiter.latest = order_.add({start(waiter), end}, 0, waiter.epoch);
  }

  void synced(Lane& /*lane*/, std::uint64_t epoch) override {
    const Turn turn(*this);
    order_.settle_epochs(epoch);
    forget_if_settled();
  }

  void allocated(std::span<const std::byte> memory) override {
    const Turn turn(*this);
    accesses_->forget(memory);
  }

 private:
  /// Holds the mutex. A call that throws may leave anything half changed, so those that were waiting for it throw too.
  class Turn {
   public:
    explicit Turn(DependencyCheck& check) : lock_(check.mutex_), is_broken_(check.is_broken_) {
      if (is_broken_) throw std::bad_alloc();
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { is_broken_ = std::uncaught_exceptions() > exceptions_; }

   private:
    const std::scoped_lock<std::mutex> lock_;
    bool& is_broken_;
    const int exceptions_ = std::uncaught_exceptions();
  };

  struct Accessor {
    std::uint64_t id;
    std::string label;
    std::vector<Region> reads;
    std::vector<Region> writes;
  };

  /// Two starts that conflict, and that nothing had ordered at the second.
  struct Suspect {
    Moment other;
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

  Moment moment_of_task(Lane& lane) {
    Node* running = running_node(lane);
    return running != nullptr ? start(record_of(*running)) : no_moment;
  }

  void begin(Node& node) {
    const Turn turn(*this);
    Record& record = record_of(node);
    if (record.latest == no_moment) check(record, start(record), node);
  }

  void check(Record& record, Moment now, Node& node) {
    if (record.reads.empty() && record.writes.empty()) return;
    const Accessor& accessor = accessors_[now] = {node.weak().id, describe(printable(node.name), node.where, node.kind),
                                                  std::move(record.reads), std::move(record.writes)};
    std::vector<Moment> others;
    accesses_->find_conflicts({accessor.reads, accessor.writes}, others);
    accesses_->record({accessor.reads, accessor.writes}, now);
    for (const Moment other : order_.unordered(others, now)) record.suspects.push_back({other, now});
  }

  /// Returns what is to be logged, if anything. A pair of names and places is reported once.
  std::optional<std::string> judge(const Suspect& suspect) {
    const Accessor& first = accessors_.at(suspect.other);
    const Accessor& second = accessors_.at(suspect.start);
    for (const Accessor* accessor : {&first, &second}) {
      Record& record = records_.at(accessor->id);
      if (record.has_ended) continue;
      record.suspects.push_back(suspect);
      return std::nullopt;
    }
    const std::pair<std::string, std::string> pair = std::minmax(first.label, second.label);
    if (reported_.contains(pair) || order_.unordered({&suspect.other, 1}, latest_of(second.id)).empty() ||
        order_.unordered({&suspect.start, 1}, latest_of(first.id)).empty()) {
      return std::nullopt;
    }
    reported_.insert(pair);
    ++found_;
    return message(first, second);
  }

  /// The first stretch that the two lists share, which is empty if there is none.
  static Interval overlap(std::span<const Region> some, std::span<const Region> others) noexcept {
    for (const Region& region : some) {
      for (const Region& other : others) {
        if (const Interval shared = Shape(region).overlap(Shape(other)); shared.begin != shared.end) return shared;
      }
    }
    return {};
  }

  static std::string message(const Accessor& first, const Accessor& second) {
    Interval shared;
    std::string lines;
    for (const auto& [first_writes, second_writes] : {std::pair{true, false}, {true, true}, {false, true}}) {
      shared = overlap(first_writes ? first.writes : first.reads, second_writes ? second.writes : second.reads);
      lines = "\n  " + first.label + (first_writes ? " writes" : " reads") + "\n  " + second.label +
              (second_writes ? " writes" : " reads");
      if (shared.begin != shared.end) break;
    }
    std::array<char, 16> address{};
    char* end = std::to_chars(address.data(), address.data() + address.size(), shared.begin, 16).ptr;
    return "missing edge: nothing orders two launches that share " +
           counted(shared.end - shared.begin, "byte", "bytes") + " at 0x" + std::string(address.data(), end) + lines;
  }

  void forget_if_settled() {
    if (pending_ != 0 || !order_.is_all_settled()) return;
    order_.clear();
    accesses_ = std::make_unique<AccessMap<HappensBefore>>(order_, map_memory_);
    records_ = decltype(records_)();  // Unlike clear(), this does not take as long as the map was ever large.
    accessors_.clear();
  }

  const std::uint64_t id_;
  const Log& log_;
  std::atomic<std::size_t>& found_;
  std::mutex mutex_;
  bool is_broken_ = false;
  std::unordered_map<std::uint64_t, Record> records_;
  std::size_t pending_ = 0;
  HappensBefore order_;
  BlockPool::Reserve map_memory_;
  std::unique_ptr<AccessMap<HappensBefore>> accesses_ = std::make_unique<AccessMap<HappensBefore>>(order_, map_memory_);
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
