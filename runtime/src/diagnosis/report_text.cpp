#include "diagnosis/findings.hpp"
#include "platform/settings.hpp"
#include "platform/text.hpp"
#include "platform/tuning.hpp"

#include <algorithm>

namespace weft::detail {
namespace {

// What keeps a report to a screenful.
constexpr std::size_t roots_shown = 3;
constexpr std::size_t labels_shown = 4;
constexpr std::size_t threads_shown = 20;
constexpr std::size_t longest_failure = 300;

std::string launches(std::size_t count) { return counted(count, "launch", "launches"); }

std::string indices(const ThreadState::Level& level) {
  const std::string first = std::to_string(level.index);
  return level.batch_end > level.index + 1 ? "indices " + first + " to " + std::to_string(level.batch_end - 1)
                                           : "index " + first;
}

class Report {
 public:
  Report(const Findings& findings, const Settings& settings)
      : findings_(findings), snapshot_(findings.snapshot), blockers_(findings.blockers), settings_(settings) {}

  [[nodiscard]] std::string text() {
    add_causes();
    add_ready();
    add_failures();
    add_summary();
    add_threads();
    if (!findings_.events.empty()) add_line(1, "last events:");
    for (const Findings::Event& event : findings_.events) {
      add_line(2, duration_text(event.age) + " ago, " + findings_.threads[event.thread].name + ": " + event.text);
    }
    return std::move(text_);
  }

 private:
  void add_line(std::size_t depth, const std::string& line) { text_.append("\n").append(2 * depth, ' ').append(line); }

  void add_causes() {
    text_ = findings_.stall ? "stall: " : "report: ";
    const std::string shortage = blockers_.unserved ? thread_shortage() : "";
    std::span<const Blocker> roots = blockers_.roots;
    if (!shortage.empty()) {
      text_ += shortage;
      add_context(*blockers_.unserved);
    } else if (!roots.empty()) {
      text_ += cause(roots.front());
      add_context(roots.front());
      roots = roots.subspan(1);
    } else if (!blockers_.cycle.empty()) {
      add_cycle();
    } else {
      text_ += snapshot_.launches.empty() ? "nothing is pending" : "nothing is blocked at this moment";
    }
    const std::size_t shown = std::min(roots.size(), roots_shown);
    for (const Blocker& root : roots.first(shown)) {
      add_line(1, "also: " + cause(root) + in_group(root.place) +
                      (root.behind.empty() ? "" : "; " + launches(root.behind.size()) + " behind"));
    }
    const std::size_t more = blockers_.root_count - (blockers_.roots.size() - roots.size()) - shown;
    if (more != 0) add_line(1, "also: " + counted(more, "more blocker", "more blockers"));
  }

  void add_cycle() {
    const std::span<const Place> cycle = blockers_.cycle;
    text_ += snapshot_.label(cycle.front()) + " can never end";
    for (std::size_t step = 1; step <= cycle.size(); ++step) {
      if (step > labels_shown && step + 1 < cycle.size()) {
        add_line(1, "... " + counted(cycle.size() - 1 - step, "more step", "more steps") + " ...");
        step = cycle.size() - 1;
      }
      const char* relation = snapshot_.launches[cycle[step - 1]].is_group ? "holds " : "depends on ";
      add_line(1, (step == 1 ? "it " : "which ") + (relation + snapshot_.label(cycle[step % cycle.size()])));
    }
  }

  [[nodiscard]] bool is_worker_free() const {
    return std::ranges::any_of(snapshot_.threads, &ThreadState::is_idle_worker);
  }

  /// Also those that no wait needs: one of them may be what would set an event.
  void add_ready() {
    if (is_worker_free() || std::ranges::none_of(snapshot_.threads, &ThreadState::is_in_task)) return;
    std::vector<Place> ready;
    for (Place place = 0; place < snapshot_.launches.size(); ++place) {
      if (snapshot_.launches[place].standing == Standing::ready) ready.push_back(place);
    }
    add_list("ready, with no thread free: ", ready);
    if (findings_.lacks_spares) {
      add_line(1, "all " + std::to_string(tuning::most_spares) + " spare threads are held too, and that is their cap");
    }
  }

  void add_failures() {
    const auto any_root_is = [&](Standing standing) {
      return std::ranges::any_of(
          blockers_.roots, [&](const Blocker& root) { return snapshot_.launches[root.place].standing == standing; });
    };
    if (!any_root_is(Standing::unset) && !any_root_is(Standing::in_transit)) return;
    const std::string left = any_root_is(Standing::unset) ? "an event unset: " : "a message unsent: ";
    for (const std::string& failure : findings_.failures) {
      add_line(1, "a failure may have left " + left + printable(failure, longest_failure));
    }
  }

  [[nodiscard]] std::string in_group(Place place) const {
    const Place group = place != nowhere ? snapshot_.group_of(place) : nowhere;
    return group != nowhere ? ", in " + snapshot_.label(group) : "";
  }

  /// Why ready work has no thread. Empty if it is about to get one.
  [[nodiscard]] std::string thread_shortage() const {
    const Snapshot::Pending& launch = snapshot_.launches[blockers_.unserved->place];
    std::string work = snapshot_.label(blockers_.unserved->place);
    if (launch.standing != Standing::ready)
      work = "the rest of the " + std::to_string(launch.count) + " tasks of " + work;
    if (blockers_.unserved_count > 1) work += " and " + std::to_string(blockers_.unserved_count - 1) + " more";

    const auto held = std::ranges::count_if(snapshot_.threads, &ThreadState::is_in_task);
    const bool worker_is_free = is_worker_free();
    if (held != 0 && (!worker_is_free || launch.runs_alone))
      return "every thread is held while ready work waits: " + work;
    if (settings_.variant == Variant::serial)
      return "serial runs launches only in a wait, and none has come for " + work;
    if (!findings_.stall) return "";
    if (!worker_is_free) return "no thread could be started for ready work: " + work;
    return "ready work waits beside idle workers, which is a bug in weft: " + work;
  }

  [[nodiscard]] std::string cause(const Blocker& root) const {
    const Snapshot::Pending& launch = snapshot_.launches[root.place];
    const std::string& label = snapshot_.label(root.place);
    if (launch.standing == Standing::unset) return label + " has not been set";
    if (launch.standing == Standing::needs_stream) return label + " waits for a free stream";
    if (launch.standing == Standing::in_transit) return label + " waits in " + snapshot_.whereabouts.at(launch.id);
    if (launch.standing == Standing::on_device) {
      return label + " is still running on " + snapshot_.whereabouts.at(launch.id);
    }
    std::size_t computing = 0;
    std::size_t blocked = 0;
    for (std::size_t place = 0; place < snapshot_.threads.size(); ++place) {
      const ThreadState& thread = snapshot_.threads[place];
      if (thread.is_waiting() || snapshot_.place_of(thread.levels.back().running) != root.place) continue;
      ++(findings_.threads[place].uses_cpu ? computing : blocked);
    }
    if (launch.is_group)
      return label + " is still being built, by a thread that is " +
             (blocked != 0 ? "blocked" : "spinning or computing");
    std::string text = label + " has ";
    if (blocked != 0) text += counted(blocked, "task", "tasks") + " blocked on something outside weft";
    if (blocked != 0 && computing != 0) text += " and ";
    if (computing != 0) text += counted(computing, "task", "tasks") + " spinning or computing";
    return text;
  }

  void add_context(const Blocker& root) {
    Place group = snapshot_.group_of(root.place);
    for (std::size_t shown = 0; group != nowhere && shown < labels_shown; ++shown, group = snapshot_.group_of(group)) {
      add_line(1, "in " + snapshot_.label(group));
    }
    add_list("behind it: ", root.behind);
  }

  void add_list(const std::string& title, std::span<const Place> places) {
    if (places.empty()) return;
    add_line(1, title + launches(places.size()));
    std::vector<std::size_t> counts(snapshot_.labels.size());
    std::vector<std::uint32_t> nearest_first;
    for (const Place place : places) {
      const std::uint32_t label = snapshot_.launches[place].label;
      if (counts[label]++ == 0) nearest_first.push_back(label);
    }
    std::size_t left = places.size();
    for (const std::uint32_t label : std::span(nearest_first).first(std::min(nearest_first.size(), labels_shown))) {
      add_line(2, (counts[label] > 1 ? std::to_string(counts[label]) + " × " : "") + snapshot_.labels[label]);
      left -= counts[label];
    }
    if (left != 0) add_line(2, "and " + std::to_string(left) + " more");
  }

  void add_summary() {
    std::string line;
    if (findings_.stall) {
      line = "no progress for " + duration_text(*findings_.stall);
      const std::vector<OpenWait>& waits = findings_.stalled_waits;
      if (!waits.empty()) line += " in what " + findings_.threads[waits.front().thread].name + " waits for";
      line += "; ";
    }
    add_line(1, line + launches(snapshot_.launches.size()) + " pending; variant " +
                    std::string(to_string(settings_.variant)) + ", " + counted(settings_.threads, "thread", "threads"));
  }

  void add_threads() {
    std::vector<std::size_t> shown;
    std::size_t idle = 0;
    for (std::size_t place = 0; place < snapshot_.threads.size(); ++place) {
      const ThreadState& thread = snapshot_.threads[place];
      idle += thread.is_idle_worker ? 1 : 0;
      if (!thread.is_idle_worker && !thread.watches_device && thread.id.tid != 0) shown.push_back(place);
    }
    // Those that have been longest in a task first, but for the few that wait outside one.
    std::ranges::sort(shown, std::greater(), [&](std::size_t place) {
      const ThreadState& thread = snapshot_.threads[place];
      return std::tuple(thread.is_waiting() && !thread.is_in_task(), thread.is_in_task(),
                        findings_.threads[place].time_in_state, ~place);
    });
    add_line(1, "threads:");
    for (const std::size_t place : std::span(shown).first(std::min(shown.size(), threads_shown))) {
      add_line(2, findings_.threads[place].name + ": " + doing(snapshot_.threads[place], findings_.threads[place]));
    }
    if (shown.size() > threads_shown) add_line(2, "and " + std::to_string(shown.size() - threads_shown) + " more");
    if (idle != 0) add_line(2, counted(idle, "idle worker", "idle workers"));
  }

  [[nodiscard]] std::string doing(const ThreadState& thread, const Findings::Thread& seen) const {
    const std::string state = seen.uses_cpu ? "spinning or computing" : "blocked";
    if (!thread.is_in_task() && !thread.is_waiting()) return "in no task or wait, " + state;
    const ThreadState::Level& level = thread.levels.back();
    const auto label = [&](std::uint64_t id) {
      const Place place = snapshot_.place_of(id);
      return place != nowhere ? snapshot_.label(place) : "a launch that has just ended";
    };
    std::string text;
    if (const Place place = snapshot_.place_of(level.running); thread.is_in_task()) {
      const bool is_building = place != nowhere && snapshot_.launches[place].is_group;
      text = (is_building ? "the build" : indices(level)) + " of " + label(level.running) + in_group(place) + ", ";
    }
    if (thread.is_waiting())
      text += level.awaited != no_launch ? "waits for " + label(level.awaited) + ", " : "in sync, ";
    if (seen.time_in_state != Nanoseconds{}) text += "for " + duration_text(seen.time_in_state) + ", ";
    return text + state;
  }

  const Findings& findings_;
  const Snapshot& snapshot_;
  const Blockers& blockers_;
  const Settings& settings_;
  std::string text_;
};

}  // namespace

std::string report_text(const Findings& findings, const Settings& settings) {
  return Report(findings, settings).text();
}

}  // namespace weft::detail
