// The timeline. Each TaskSystem is a process in it, with a track for each lane and for each stream. Tasks are written
// as a begin and an end, so that one that never ends is there too.
//
// What it knows of a launch is kept by the node's address, until that memory holds another launch. So it grows with
// the node pool and not with the program's length, and holding a launch's handle keeps its entry.

#include "diagnosis/critical_path.hpp"
#include "diagnosis/tools.hpp"
#include "diagnosis/trace_file.hpp"
#include "execution/core.hpp"
#include "execution/launching.hpp"
#include "platform/text.hpp"

#include <map>
#include <unordered_map>

namespace weft::detail {
namespace {

constexpr std::size_t buffer_size = std::size_t{256} << 10;
/// Streams' tracks are numbered after those of any lane.
constexpr std::size_t tracks_per_device = 1'000'000;
/// A slice's least length. An arrow belongs to the slice that its end lies in, so that end is put just inside.
constexpr Nanoseconds sliver{4};

std::string microseconds_text(Nanoseconds time) {
  const std::int64_t count = std::max<std::int64_t>(time.count(), 0);
  return std::to_string(count / 1000) + "." + std::to_string(1000 + count % 1000).substr(1);
}

Clock::time_point origin() {
  static const Clock::time_point first_use = Clock::now();
  return first_use;
}

class Tracer : public Observer {
 public:
  Tracer(std::uint64_t system, const Settings& settings, const Log& log)
      : settings_(settings), log_(log), system_(std::to_string(system)), file_(TraceFile::open(settings.trace)) {
    origin();
  }

  [[nodiscard]] const char* title() const noexcept override { return "the trace"; }

  void launched(Lane& lane, WeakNode node, const Blueprint& blueprint) override {
    const std::string name = printable(blueprint.name);
    const std::string place = std::string(blueprint.where.file_name()) + ":" + std::to_string(blueprint.where.line());
    Entry entry{.label = std::make_shared<const std::string>(describe(name, blueprint.where, blueprint.kind)),
                .fields = R"(,"name":)" + in_quotes(name.empty() ? place : name) + R"(,"args":{"at":)" +
                          in_quotes(place) + R"(,"tasks":)" + std::to_string(blueprint.count) + "}",
                .after = {blueprint.after.begin(), blueprint.after.end()}};
    const std::scoped_lock lock(lock_);
    entry.path = path_to_now(lane);
    entries_.insert_or_assign(node.node, std::move(entry));
  }

  void tasks_begin(Lane& lane, Node& node) override {
    std::vector<Launch> after;  // Released after the lock: the last handle of a failed launch destroys its exception.
    const std::scoped_lock lock(lock_);
    const Spot spot{lane.number, Clock::now()};
    Entry& entry = entries_.at(&node);
    if (Track& track = track_of(lane); track.depth++ == 0) track.busy_since = spot.time;
    write('B', spot, entry.fields);
    if (!entry.begin) after = start(entry, node, spot);
  }

  void tasks_end(Lane& lane, Node& node) override {
    std::unique_lock lock(lock_);
    const Spot spot{lane.number, Clock::now()};
    if (Track& track = track_of(lane); --track.depth == 0) track.busy += spot.time - track.busy_since;
    write('E', spot, "");
    entries_.at(&node).end = spot;
    flush_if_full(lock);
  }

  void slept(Lane& lane, Clock::time_point since) override {
    const std::scoped_lock lock(lock_);
    if (running_node(lane) != nullptr) track_of(lane).busy_since += Clock::now() - since;
  }

  void event_set(Lane& lane, Node& event) override {
    const std::scoped_lock lock(lock_);
    entries_.at(&event).path.take_if_longer(path_to_now(lane));
  }

  void reached_device(const Node& node, const DeviceSpan& span) override {
    const std::scoped_lock lock(lock_);
    in_flight_.emplace(&node, span);
  }

  void ran_on_device(const Node& node, const DeviceSpan& span) override {
    const std::scoped_lock lock(lock_);
    entries_.at(&node).on_device = span;
  }

  // Messages overlap, which only slices with an id may do.
  void posted(Node& node, const std::string& description) override {
    const std::scoped_lock lock(lock_);
    Entry& entry = entries_.at(&node);
    entry.posted = Clock::now();
    entry.fields.insert(entry.fields.size() - 1, R"(,"message":)" + in_quotes(description));
    write('b', {0, *entry.posted}, message_fields(node, entry));
  }

  void ending(Lane& lane, Node& node) override {
    std::vector<Launch> after;
    std::unique_lock lock(lock_);
    Entry& entry = entries_.at(&node);
    in_flight_.erase(&node);
    const bool has_run = entry.begin || entry.on_device;
    if (!entry.begin) {
      const Spot begin = entry.on_device ? place_on_stream(entry) : place_on_lane(entry, lane);
      write('X', begin, R"(,"dur":)" + microseconds_text(entry.end.time - begin.time) + entry.fields);
      after = start(entry, node, begin);
    }
    if (entry.posted) {
      write('e', {0, entry.end.time}, message_fields(node, entry));
      entry.path.add(entry.label, entry.end.time - *entry.posted);
    }
    // A GPU launch counts once, with its time on the device.
    if (has_run && node.kind != Kind::enqueue) entry.path.add(entry.label, entry.end.time - *entry.begin);
    if (const Node* group = group_node_of(node)) entries_.at(group).path.take_if_longer(entry.path);
    longest_.take_if_longer(entry.path);
    last_ = std::max(last_, entry.end.time);
    flush_if_full(lock);
  }

  void waited(Lane& lane, Node& node) override {
    const std::scoped_lock lock(lock_);
    if (running_node(lane) == nullptr) track_of(lane).waited_for.take_if_longer(entries_.at(&node).path);
  }

  void synced(Lane& lane, std::uint64_t /*epoch*/) override {
    const std::scoped_lock lock(lock_);
    if (!entries_.empty()) track_of(lane).waited_for = longest_;
  }

  void flush() override {
    std::unique_lock lock(lock_);
    // A stream's slice is written once it has ended, so work that hangs there gets an instant.
    for (const auto& [node, span] : std::exchange(in_flight_, {})) {
      stream_of(span);
      write('i', {track_number(span), span.begin}, entries_.at(node).fields);
    }
    write_out(lock);
  }

  void finish() override {
    flush();
    if (first_) log_.write(LogLevel::info, summary());
  }

 private:
  struct Spot {
    std::size_t track = 0;
    Clock::time_point time{};
  };

  struct Entry {
    std::shared_ptr<const std::string> label;
    std::string fields;         ///< Of each of its slices.
    std::vector<Launch> after;  ///< Until it starts.
    CriticalPath path{};        ///< Up to its start, and once it has ended, to its end.
    std::optional<Clock::time_point> begin{};
    Spot end{};
    std::optional<DeviceSpan> on_device{};
    std::optional<Clock::time_point> posted{};
  };

  struct Track {
    std::string name;
    std::size_t depth = 0;
    Clock::time_point busy_since{};
    Nanoseconds busy{};
    CriticalPath waited_for{};
  };

  template <class Name>
  Track& track(std::size_t number, Name name) {
    if (const auto found = tracks_.find(number); found != tracks_.end()) return found->second;
    const auto name_event = [&](const char* what, const std::string& text) {
      write('M', {number}, std::string(R"(,"name":")") + what + R"(","args":{"name":)" + in_quotes(text) + "}");
    };
    if (tracks_.empty()) {
      name_event("process_name", "weft " + std::string(to_string(settings_.variant)) + ", " +
                                     counted(settings_.threads, "thread", "threads"));
    }
    Track& added = tracks_.emplace(number, Track{name()}).first->second;
    name_event("thread_name", added.name);
    return added;
  }

  Track& track_of(const Lane& lane) {
    return track(lane.number, [&] { return (lane.is_worker() ? "worker " : "thread ") + std::to_string(lane.number); });
  }

  [[nodiscard]] static std::size_t track_number(const DeviceSpan& span) noexcept {
    return (static_cast<std::size_t>(span.device) + 1) * tracks_per_device + span.stream;
  }

  Track& stream_of(const DeviceSpan& span) {
    return track(track_number(span),
                 [&] { return "device " + std::to_string(span.device) + ", stream " + std::to_string(span.stream); });
  }

  [[nodiscard]] static std::string message_fields(Node& node, const Entry& entry) {
    return R"(,"cat":"message","id":)" + std::to_string(node.weak().id) + entry.fields;
  }

  /// What has led up to the point that the thread is at.
  [[nodiscard]] CriticalPath path_to_now(const Lane& lane) {
    const Node* node = running_node(lane);
    if (node == nullptr) return track_of(lane).waited_for;
    const Entry& running = entries_.at(node);
    CriticalPath path = running.path;
    if (running.begin) path.add(running.label, Clock::now() - *running.begin);
    return path;
  }

  /// Both set the entry's end, and return its beginning.
  Spot place_on_stream(Entry& entry) {
    const DeviceSpan& span = *entry.on_device;
    const std::size_t number = track_number(span);
    entry.end = {number, std::max(span.end, span.begin + sliver)};
    stream_of(span).busy += span.end - span.begin;
    return {number, span.begin};
  }
  Spot place_on_lane(Entry& entry, const Lane& lane) {
    track_of(lane);
    const Spot begin{lane.number, Clock::now()};
    entry.end = {lane.number, begin.time + sliver};
    return begin;
  }

  /// Draws the launch's edges, and returns the handles that it no longer needs.
  std::vector<Launch> start(Entry& entry, const Node& node, Spot begin) {
    entry.begin = begin.time;
    first_ = std::min(first_.value_or(begin.time), begin.time);
    for (const Launch& launch : entry.after) {
      const Node* predecessor = Handles::node(launch);
      if (predecessor == nullptr || !has_ended(predecessor->phase())) continue;  // An edge may have been cut.
      const Entry& earlier = entries_.at(predecessor);
      entry.path.take_if_longer(earlier.path);
      if (node.kind == Kind::enqueue && predecessor->kind == Kind::enqueue) continue;  // The device's arrow says it.
      const std::string arrow = R"(,"name":"after","cat":"edge","id":)" + std::to_string(++arrows);
      // A callback may return after its kernel has started, and an arrow cannot point back in time.
      const Clock::time_point from =
          predecessor->kind == Kind::enqueue ? *earlier.begin + sliver / 2 : earlier.end.time - sliver / 2;
      write('s', {earlier.end.track, from}, arrow);
      write('f', {begin.track, begin.time + sliver / 4}, arrow + R"(,"bp":"e")");
    }
    return std::exchange(entry.after, {});
  }

  void write(char phase, Spot spot, std::string_view fields) {
    buffer_.append(",\n{\"ph\":\"").append(1, phase).append(R"(","pid":)").append(system_);
    buffer_.append(R"(,"tid":)").append(std::to_string(spot.track + 1));  // To Perfetto, 0 is the idle thread.
    buffer_.append(R"(,"ts":)").append(microseconds_text(spot.time - origin())).append(fields).append("}");
  }

  void flush_if_full(std::unique_lock<SpinLock>& lock) {
    if (buffer_.size() >= buffer_size) write_out(lock);
  }

  void write_out(std::unique_lock<SpinLock>& lock) {
    const std::string events = std::exchange(buffer_, {});
    lock.unlock();
    if (!events.empty()) file_->append(events);
  }

  [[nodiscard]] std::string summary() {
    const std::scoped_lock lock(lock_);
    const Nanoseconds whole = last_ - *first_;
    std::string text = "trace: " + duration_text(whole) + " of work, written to '" + file_->path() +
                       "'\n  critical path: " + duration_text(longest_.length) + " in " +
                       counted(longest_.launches, "launch", "launches");
    for (const CriticalPath::Share& share : longest_.shares) {
      if (share.label) text += "\n    " + duration_text(share.time) + " in " + *share.label;
    }
    text += "\n  busy:";
    for (const auto& [number, track] : tracks_) {
      if (track.busy == Nanoseconds{}) continue;
      text += "\n    " + std::to_string((200 * track.busy / whole + 1) / 2) + "% " + track.name;
    }
    return text;
  }

  static inline constinit std::atomic<std::uint64_t> arrows{0};  ///< Their ids are shared by all in one file.

  const Settings& settings_;
  const Log& log_;
  const std::string system_;
  const std::shared_ptr<TraceFile> file_;
  /// Not a mutex that sleeps, whose wake-ups would be in the picture.
  SpinLock lock_;
  std::string buffer_;
  std::unordered_map<const Node*, Entry> entries_;
  std::map<const Node*, DeviceSpan> in_flight_;
  std::map<std::size_t, Track> tracks_;
  CriticalPath longest_;
  std::optional<Clock::time_point> first_;
  Clock::time_point last_{};
};

}  // namespace

std::unique_ptr<Observer> make_tracer(std::uint64_t system, const Settings& settings, const Log& log) {
  return std::make_unique<Tracer>(system, settings, log);
}

}  // namespace weft::detail
