#include "output/footnotes.hpp"

#include "output/numbers.hpp"
#include "words.hpp"

#include <algorithm>

namespace weft::harness {
namespace {

constexpr std::size_t line_width = 106;

using Value = std::optional<double>;

/// A count has no decimals.
std::string value_text(double value) { return figure(value, value == std::floor(value) ? 1 : 3); }

/// Adds "name 1 / 2 / - / 4", unless no row has a value.
void add_figure(Words& phrases, const std::vector<Row>& rows, const std::string& name,
                const std::function<Value(const Row&)>& value_of) {
  Words values;
  bool has_any = false;
  for (const Row& row : rows) {
    const Value value = row.measured.setback ? std::nullopt : value_of(row);
    has_any |= value.has_value();
    values.push_back(value ? value_text(*value) : "-");
  }
  if (has_any) phrases.push_back(name + " " + joined(values, " / "));
}

Value detail(const Timing& timing, const std::string& name) {
  for (const auto& [key, value] : timing.details) {
    if (key == name) return value;
  }
  return std::nullopt;
}

Words figures(const std::vector<Row>& rows) {
  Words phrases;
  add_figure(phrases, rows, "spread %", [](const Row& row) {
    const Value spread = row.measured.weft.spread;
    return spread ? Value(std::round(100 * *spread)) : std::nullopt;
  });
  add_figure(phrases, rows, "CPU ms", [](const Row& row) { return row.measured.weft.cpu_ms; });
  add_figure(phrases, rows, "reference CPU ms", [](const Row& row) {
    return row.fastest && !std::isnan(row.fastest->cpu_ms) ? Value(row.fastest->cpu_ms) : std::nullopt;
  });
  add_figure(phrases, rows, "GB/s", &Row::gb_per_s);
  add_figure(phrases, rows, "GFLOPS", &Row::gflops);
  Words names;
  for (const Row& row : rows) {
    for (const auto& [name, value] : row.measured.weft.details) add_once(names, name);
  }
  for (const std::string& name : names) {
    add_figure(phrases, rows, name, [&](const Row& row) { return detail(row.measured.weft, name); });
  }
  return phrases;
}

/// Such as "copy 0.115 ms (2780 GB/s)".
std::string describe(const Timing& timing, Value gb_per_s) {
  Words extras;
  if (gb_per_s) extras.push_back(figure(*gb_per_s) + " GB/s");
  for (const auto& [name, value] : timing.details) extras.push_back(name + " " + value_text(value));
  return timing.name + " " + time_text(timing) + " ms" + (extras.empty() ? "" : " (" + joined(extras) + ")");
}

void add_wrapped(Words& lines, const std::string& heading, const Words& phrases) {
  for (const std::string& phrase : phrases) {
    if (&phrase == phrases.data()) {
      lines.push_back(heading + phrase);
    } else if (lines.back().size() + phrase.size() + 2 > line_width) {
      lines.push_back(std::string(heading.size(), ' ') + phrase);
    } else {
      lines.back() += "; " + phrase;
    }
  }
}

}  // namespace

std::vector<std::string> footnotes(const std::vector<Row>& rows) {
  Words references;
  Words limits;
  Words notes;
  Words busy;
  for (const Row& row : rows) {
    const Measurement& measured = row.measured;
    for (const Timing& reference : measured.references) {
      const bool row_says_all = measured.references.size() == 1 && reference.details.empty() && !row.baseline_ms;
      if (!row_says_all) add_once(references, describe(reference, std::nullopt));
    }
    for (const Timing& limit : measured.limits) {
      add_once(limits, describe(limit, giga_rate(measured.work.bytes, limit.ms)));
    }
    for (const std::string& note : measured.notes) add_once(notes, note);
    if (measured.others_cores >= busy_cores) add_once(busy, busy_text(measured.others_cores));
  }
  Words lines;
  add_wrapped(lines, "", figures(rows));
  add_wrapped(lines, "references: ", references);
  add_wrapped(lines, "limits: ", limits);
  add_wrapped(lines, "note: ", notes);
  add_wrapped(lines, "busy: ", busy);
  return lines;
}

}  // namespace weft::harness
