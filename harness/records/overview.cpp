#include "records/overview.hpp"

#include "output/numbers.hpp"
#include "words.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace weft::harness {
namespace {

/// By how a test's name begins. The first that fits counts.
constexpr auto family_prefixes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"super_", "task programs"},
    {"ping_pong_", "task programs"},
    {"recursive_", "task programs"},
    {"math_", "task programs"},
    {"spin_", "task programs"},
    {"mandelbrot_", "task programs"},
    {"strict_", "task programs"},
    {"bulk_", "overhead"},
    {"graph_", "overhead"},
    {"idle", "overhead"},
    {"fork_", "recursion"},
    {"loop_", "loops"},
    {"steps_", "graphs"},
    {"flow_", "graphs"},
    {"gpu_", "GPU graphs"},
    {"pipeline", "GPU graphs"},
    {"saxpy", "saxpy"},
    {"scan", "scan"},
    {"compact", "scan"},
    {"repeats", "scan"},
    {"sort", "sort"},
    {"render_", "render"},
    {"search", "search"},
    {"conv", "convolution"},
});

std::optional<double> lead_of(const Record& record) {
  const std::optional<Timing> rival = rival_of(record);
  return rival && rival->ms > 0 && record.ms.value_or(0) > 0 ? std::optional(rival->ms / *record.ms) : std::nullopt;
}

bool is_worse(const Record& a, const Record& b) {
  const auto standing = [](const Record& record) {
    return std::tuple(record.verdict != Verdict::failed, record.verdict == Verdict::none,
                      lead_of(record).value_or(HUGE_VAL));
  };
  return standing(a) < standing(b);
}

Overview::Cell glance_at(const Record& record) {
  if (record.verdict == Verdict::failed) return {"FAILED", record.verdict};
  const std::optional<double> speed_up = lead_of(record);
  const std::optional<Timing> rival = rival_of(record);
  if (!speed_up || !rival) return {"ok"};
  return {figure(*speed_up, *speed_up < 1 ? 2 : 3) + (is_baseline(*rival) && record.runtime != "serial" ? "b" : "") +
              (record.verdict == Verdict::slow ? "!" : "") + (record.others_cores >= busy_cores ? "?" : ""),
          record.verdict};
}

/// The place of the entry whose `key` is `wanted`, which is added if there is none.
template <class Entry>
std::size_t find_or_add(std::vector<Entry>& entries, std::string Entry::* key, const std::string& wanted) {
  const std::size_t place = std::ranges::find(entries, wanted, key) - entries.begin();
  if (place == entries.size()) entries.emplace_back().*key = wanted;
  return place;
}

Words remarks_on(std::span<const Record> records) {
  Words remarks{"Each figure is weft's speed-up over the fastest reference, in the worst of the test's rows.",
                "! is NOT OK: weft takes 1.2 times as long, or longer. b is over a baseline, not a tuned peer."};
  std::map<std::string, int> skipped;
  int busy = 0;
  for (const Record& record : records) {
    if (record.verdict == Verdict::failed) add_once(remarks, record.test + " FAILED: " + record.reason);
    if (record.verdict == Verdict::skipped) ++skipped[record.reason];
    if (record.others_cores >= busy_cores) ++busy;
  }
  const auto rows = [](int count) { return std::to_string(count) + (count == 1 ? " row" : " rows"); };
  for (const auto& [reason, count] : skipped) remarks.push_back("Skipped " + rows(count) + ": " + reason);
  if (busy != 0)
    remarks.push_back("? The machine was busy: other processes took CPU during " + rows(busy) +
                      ", whose times are unreliable.");
  return remarks;
}

}  // namespace

std::string family_of(std::string_view test) {
  const auto* found =
      std::ranges::find_if(family_prefixes, [&](const auto& entry) { return test.starts_with(entry.first); });
  return std::string(found != family_prefixes.end() ? found->second : test);
}

Overview::Overview(std::span<const Record> records) : remarks(remarks_on(records)) {
  for (const Record& record : records) {
    const Column column{record.device, record.runtime};
    if (record.verdict != Verdict::skipped && std::ranges::count(columns, column) == 0) columns.push_back(column);
  }
  constexpr std::array<std::string_view, 4> runtimes{"serial", "spawn", "spin", "sleep"};
  std::ranges::sort(columns, {}, [&](const Column& column) {
    return std::tuple(column.device, std::ranges::find(runtimes, column.runtime), column.runtime);
  });

  std::map<std::pair<std::size_t, std::size_t>, const Record*> worst;
  for (const Record& record : records) {
    if (record.verdict == Verdict::skipped) continue;
    const std::size_t column = std::ranges::find(columns, Column{record.device, record.runtime}) - columns.begin();
    const Record*& kept = worst[{find_or_add(lines, &Line::test, record.test), column}];
    if (kept == nullptr || is_worse(record, *kept)) kept = &record;

    const std::optional<double> speed_up = lead_of(record);
    if (!speed_up || record.verdict == Verdict::none) continue;
    Family& family = families[find_or_add(families, &Family::name, family_of(record.test))];
    ++(*speed_up > 1.05 ? family.wins : *speed_up < 0.95 ? family.losses : family.level);
  }
  for (Line& line : lines) line.cells.resize(columns.size());
  for (const auto& [place, record] : worst) lines[place.first].cells[place.second] = glance_at(*record);
}

}  // namespace weft::harness
