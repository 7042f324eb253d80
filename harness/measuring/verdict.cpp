#include "measuring/verdict.hpp"

#include <algorithm>

namespace weft::harness {
namespace {

Row judge_row(const Measurement& measured, bool is_textbook) {
  Row row{measured};
  if (measured.setback) {
    row.verdict = measured.setback->kind == Setback::Kind::failed ? Verdict::failed : Verdict::skipped;
    return row;
  }
  row.gb_per_s = giga_rate(measured.work.bytes, measured.weft.ms);
  row.gflops = giga_rate(measured.work.flops, measured.weft.ms);
  if (!measured.references.empty()) row.fastest = *std::ranges::min_element(measured.references, {}, &Timing::ms);
  if (row.fastest && row.fastest->ms > 0) row.ratio = measured.weft.ms / row.fastest->ms;
  if (row.ratio && !is_textbook) row.verdict = verdict_on(*row.ratio);
  return row;
}

}  // namespace

Result judge(const Job& job, const std::vector<Measurement>& measurements) {
  Result result{job, {}};
  for (const Measurement& measured : measurements) result.rows.push_back(judge_row(measured, job.is_textbook));
  return result;
}

std::optional<double> giga_rate(double amount, double ms) {
  if (amount <= 0 || ms <= 0) return std::nullopt;
  return amount / ms / 1e6;
}

}  // namespace weft::harness
