#include "page/page.hpp"

#include "output/numbers.hpp"
#include "page/markup.hpp"
#include "page/plot.hpp"
#include "records/overview.hpp"
#include "words.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <utility>

namespace weft::harness {
namespace {

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>weft results</title>
<style>
:root { color-scheme: light dark; --rule: #8884; --good: #2e8b57; --poor: #c77700; --bad: #d33 }
body { font: 14px/1.4 system-ui, sans-serif; max-width: 1240px; margin: 2em auto; padding: 0 1em }
h2, pre, figcaption, li { overflow-wrap: anywhere }
pre { white-space: pre-wrap }
.scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100% }
th, td { padding: 3px 8px; text-align: left; vertical-align: top }
td:nth-child(-n+2), td:last-child { overflow-wrap: anywhere; min-width: 11em }
thead th { border-bottom: 2px solid var(--rule) }
tr.first td { border-top: 1px solid var(--rule) }
small { display: block; opacity: .7 }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.verdict { white-space: nowrap }
.good { color: var(--good) } .poor { color: var(--poor) } .bad { color: var(--bad); font-weight: bold }
.bar { position: relative; width: 180px; height: 1.4em }
.bar b { position: absolute; top: 20%; height: 60%; background: currentColor }
.bar::after { content: ""; position: absolute; left: 50%; height: 100%; border-left: 1px solid gray }
.overview table { width: auto } .overview td { min-width: 0; padding: 0 8px }
.tally { display: flex; width: min(480px, 55vw) } .tally b { background: currentColor; text-align: center; flex-basis: 0 }
.tally i { color: #fff; font-style: normal }
figure { display: flex; flex-wrap: wrap; gap: 0 1em; margin: 1.5em 0 }
figcaption { width: 100%; font-weight: bold }
svg { width: 680px; max-width: 100%; font-size: 12px; fill: currentColor }
.rule { stroke: var(--rule) }
polyline { fill: none; stroke: currentColor; stroke-width: 2 }
.reference polyline { stroke-dasharray: 6 4 }
figure ul { flex: 1 1 16em; list-style: none; padding: 0 }
figure i { display: inline-block; width: 2em; margin: 0 .6em .25em 0; border-top: 3px solid }
figure i.reference { border-top-style: dashed }
.c0 { color: #2a7ad4 } .c1 { color: #e8710a } .c2 { color: #2ca05a } .c3 { color: #d9363e } .c4 { color: #9467d8 }
.c5 { color: #a06a4b } .c6 { color: #e060b8 } .c7 { color: #888 } .c8 { color: #a5a50f } .c9 { color: #17b0c0 }
</style>
</head>
<body>
<h1>weft results</h1>
<p>Times are medians. The speed-up is the fastest reference's time over weft's, or the baseline's where the run had one.
Its bar is logarithmic, from 1/16 to 16, and points right where weft is faster. ~ marks an estimate.</p>
)";

constexpr const char* table_head = R"(<div class="scroll"><table>
<thead><tr><th>Test</th><th>Case</th><th>Variant</th><th class="number">weft ms</th><th class="number">Reference ms</th>
<th class="number">Speed-up</th><th></th><th>Verdict</th><th>Reference</th></tr></thead>
<tbody>
)";

struct Look {
  const char* word;
  const char* style;
};

/// In the order of Verdict.
constexpr std::array<Look, 5> looks{
    {{"OK", "good"}, {"NOT OK", "poor"}, {"-", "c7"}, {"FAILED", "bad"}, {"SKIPPED", "c7"}}};

std::string case_of(const Record& record) {
  std::vector<std::string> parts{record.device, record.algorithm, record.type};
  std::erase(parts, "");
  if (record.size != 0) parts.push_back("size " + size_text(record.size));
  parts.push_back(fmt::format("{} thread{}", record.threads, record.threads == 1 ? "" : "s"));
  if (record.quick) parts.emplace_back("quick");
  if (record.fill == "ones") parts.emplace_back("all ones");
  if (!record.is_default) {
    for (const auto& [key, value] : record.options) parts.push_back(fmt::format("{} {}", key, value));
  }
  return joined(parts);
}

/// Two cells: the figure and its bar.
std::string speed_up_of(const Record& record, const std::optional<Timing>& rival, const Look& look) {
  constexpr double octaves = 4;
  if (!rival || rival->ms <= 0 || *record.ms <= 0) return R"(<td class="number">-</td><td></td>)";
  const double speed_up = rival->ms / *record.ms;
  const double percent = 50 * std::clamp(std::log2(speed_up) / octaves, -1.0, 1.0);
  return fmt::format(
      R"(<td class="number">{}{}×</td><td><div class="bar {}"><b style="left:{:.1f}%;width:{:.1f}%"></b></div></td>)",
      rival->is_estimate ? "~" : "", figure(speed_up), look.style, 50 + std::min(percent, 0.0), std::abs(percent));
}

/// What a row has in common with the one above is left blank.
std::string row_of(const Record& record, const Record* above) {
  const bool is_new_test = above == nullptr || above->test != record.test;
  const bool is_new_case = is_new_test || case_of(*above) != case_of(record);
  const std::optional<Timing> rival = rival_of(record);
  const Look& look = looks.at(static_cast<std::size_t>(record.verdict));
  std::string remark = escaped(rival ? rival->name : record.reason);
  for (const std::string& note : record.notes) remark += "<small>" + escaped(note) + "</small>";
  if (record.others_cores >= busy_cores) remark += "<small>" + busy_text(record.others_cores) + "</small>";
  return fmt::format(R"(<tr{}><td>{}</td><td>{}</td><td>{}</td><td class="number">{}</td><td class="number">{}</td>{})"
                     R"(<td class="verdict {}">{}</td><td>{}</td></tr>)"
                     "\n",
                     is_new_case ? R"( class="first")" : "", is_new_test ? escaped(record.test) : "",
                     is_new_case ? escaped(case_of(record)) : "", escaped(record.runtime),
                     record.ms ? time_text({.ms = *record.ms}) : "-", rival ? time_text(*rival) : "-",
                     speed_up_of(record, rival, look), look.style, look.word, remark);
}

std::string picture_of(std::span<const Overview::Family> families) {
  std::string html =
      R"(<p>Rows that weft <span class="good">wins</span>, <span class="c7">draws</span> (within 5%) and <span class="poor">loses</span>:</p><table>)";
  for (const auto& [name, wins, level, losses] : families) {
    html += "<tr><td>" + escaped(name) + R"(</td><td><div class="tally">)";
    for (const auto& [count, style] : {std::pair{wins, "good"}, {level, "c7"}, {losses, "poor"}}) {
      if (count != 0) html += fmt::format(R"(<b class="{0}" style="flex-grow:{1}"><i>{1}</i></b>)", style, count);
    }
    html += "</div></td></tr>\n";
  }
  return html + "</table>\n";
}

std::string overview_of(const Overview& overview) {
  std::string html = R"(<section class="overview scroll">)" + picture_of(overview.families) + "<p>";
  for (const std::string& remark : overview.remarks) html += escaped(remark) + "<br>";
  html += "</p>\n<table><thead><tr><th></th>";
  for (const auto& [device, runtime] : overview.columns) {
    html += fmt::format(R"(<th class="number">{}<br>{}</th>)", escaped(device), escaped(runtime));
  }
  html += "</tr></thead>\n";
  for (const Overview::Line& line : overview.lines) {
    html += "<tr><td>" + escaped(line.test) + "</td>";
    for (const auto& [text, verdict] : line.cells) {
      html += fmt::format(R"(<td class="number {}">{}</td>)", looks.at(static_cast<std::size_t>(verdict)).style, text);
    }
    html += "</tr>\n";
  }
  return html + "</table></section>\n";
}

}  // namespace

std::string page_of(std::span<const SavedRun> runs) {
  std::string html = head;
  for (const SavedRun& run : runs) {
    std::ostringstream machine;
    machine << run.machine;
    html += "<h2>" + escaped(run.name) + "</h2>\n<pre>" + escaped(machine.str()) + "</pre>\n";
    html += overview_of(Overview(run.records));
    for (const Grid& grid : grids_of(run.records)) html += plots_of(grid);
    html += table_head;
    const Record* above = nullptr;
    for (const Record& record : run.records) html += row_of(record, std::exchange(above, &record));
    html += "</tbody>\n</table></div>\n";
  }
  return html + "</body>\n</html>\n";
}

}  // namespace weft::harness
