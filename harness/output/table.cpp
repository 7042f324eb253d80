#include "output/table.hpp"

#include "cli/runtime_flags.hpp"
#include "output/footnotes.hpp"
#include "output/numbers.hpp"
#include "words.hpp"

#include <array>

namespace weft::harness {
namespace {

constexpr std::size_t label_width = 39;

/// In the order of Variant.
constexpr std::array labels{"[Serial]", "[Parallel + Always Spawn]", "[Parallel + Thread Pool + Spin]",
                            "[Parallel + Thread Pool + Sleep]"};

struct Look {
  const char* in_row;
  const char* in_summary;
  int colour;  ///< An ANSI code.
};

/// In the order of Verdict.
constexpr std::array<Look, 5> looks{{{"(OK)", "OK", 32},
                                     {"(NOT OK)", "NOT OK", 33},
                                     {"-", "correct with no verdict", 39},
                                     {"FAILED", "FAILED", 31},
                                     {"SKIPPED", "SKIPPED", 36}}};

std::string columns(std::string_view label, std::string_view weft, std::string_view reference, std::string_view ratio) {
  return fmt::format("{:<{}}{:>10} {:>14} {:>7}   ", label, label_width, weft, reference, ratio);
}

std::string remark_on(const Row& row) {
  if (row.measured.setback) return row.measured.setback->reason;
  if (!row.fastest) return "no reference";
  return row.fastest->name + (row.fastest->is_estimate ? " (estimate)" : "");
}

void print_row(std::ostream& out, const Row& row, bool in_colour) {
  const Measurement& measured = row.measured;
  std::string ratio = "-";
  if (row.ratio) ratio = (row.fastest->is_estimate ? "~" : "") + figure(*row.ratio, *row.ratio < 1 ? 2 : 3);
  out << columns(label_of(measured.variant), measured.setback ? "-" : time_text(measured.weft),
                 row.fastest ? time_text(*row.fastest) : "-", ratio);
  const Look& look = looks.at(static_cast<std::size_t>(row.verdict));
  const std::string verdict = fmt::format("{:<11}", look.in_row);
  out << (in_colour ? fmt::format("\033[{}m{}\033[0m", look.colour, verdict) : verdict) << remark_on(row) << '\n';
}

}  // namespace

const char* label_of(Variant variant) { return labels.at(static_cast<std::size_t>(variant)); }

std::string title_of(const Job& job) {
  const workloads::Test& test = *job.test;
  const workloads::Case& input = job.input;
  std::vector<std::string> parts;
  if (!test.cuda.algorithms.empty()) parts.emplace_back(name_of(input.device));
  if (path_of(test, input.device).algorithms.size() > 1) parts.push_back(input.algorithm);
  if (job.is_textbook) parts.emplace_back("textbook");
  if (!input.type.empty()) parts.push_back(input.type);
  if (!test.size_unit.empty()) parts.push_back(size_text(input.size) + " " + test.size_unit);
  return parts.empty() ? test.name : test.name + " (" + joined(parts) + ")";
}

void print_block(std::ostream& out, const Result& result, bool in_colour) {
  std::string title = "Results for: " + title_of(result.job);
  out << '\n';
  if (title.size() > label_width) out << std::exchange(title, "") << '\n';
  out << columns(title, "WEFT ms", "REFERENCE ms", "RATIO") << "PERF?\n";
  for (const Row& row : result.rows) print_row(out, row, in_colour);
  for (const std::string& line : footnotes(result.rows)) out << "    " << line << '\n';
}

void print_overview(std::ostream& out, const Overview& overview, bool in_colour) {
  std::size_t width = 0;
  for (const Overview::Line& line : overview.lines) width = std::max(width, line.test.size());
  for (const auto heading : {&Overview::Column::device, &Overview::Column::runtime}) {
    out << '\n' << std::string(width, ' ');
    for (const Overview::Column& column : overview.columns) out << fmt::format(" {:>7}", column.*heading);
  }
  for (const Overview::Line& line : overview.lines) {
    out << fmt::format("\n{:<{}}", line.test, width);
    for (const auto& [text, verdict] : line.cells) {
      const bool stands_out = in_colour && (verdict == Verdict::slow || verdict == Verdict::failed);
      const std::string cell = fmt::format(" {:>7}", text.empty() ? "-" : text);
      out << (stands_out ? fmt::format("\033[1;{}m{}\033[0m", looks.at(static_cast<std::size_t>(verdict)).colour, cell)
                         : cell);
    }
  }
  out << "\n\n"
      << joined(overview.remarks, "\n") << R"(

Try next (in a checkout, tools/run stands for weft):
  weft run fork_fib            one test at its full size, with all its figures
  weft hang event              a program that hangs, and the report that says why
  weft render balls --window   a workload that you can watch
)";
}

void print_summary(std::ostream& out, std::span<const Result> results) {
  std::array<std::array<int, looks.size()>, labels.size()> counts{};
  for (const Result& result : results) {
    for (const Row& row : result.rows) {
      ++counts.at(static_cast<std::size_t>(row.measured.variant)).at(static_cast<std::size_t>(row.verdict));
    }
  }
  out << "\nSummary\n";
  for (const Variant variant : all_variants) {
    std::vector<std::string> parts;
    for (std::size_t verdict = 0; verdict < looks.size(); ++verdict) {
      const int count = counts.at(static_cast<std::size_t>(variant)).at(verdict);
      if (count > 0) parts.push_back(fmt::format("{} {}", count, looks.at(verdict).in_summary));
    }
    if (!parts.empty()) out << fmt::format("{:<{}}{}\n", label_of(variant), label_width, joined(parts));
  }
}

}  // namespace weft::harness
