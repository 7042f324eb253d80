#include "search/bench/search_benchmark.hpp"

#include "search/batches.hpp"
#include "search/bench/point_writer.hpp"
#include "search/bench/sha256.hpp"
#include "support/benchmark_parts.hpp"
#include "support/timing.hpp"

#include <algorithm>
#include <utility>

namespace weft::workloads::search {
namespace {

constexpr std::uint64_t most_plainly_checked = 1U << 26U;
constexpr std::uint64_t sampled_batches = 8;

std::string lines_in(std::string_view text) { return std::to_string(std::ranges::count(text, '\n')); }

}  // namespace

SearchBenchmark::SearchBenchmark(const Case& setup, const Instance& instance, std::unique_ptr<Searcher> searcher)
    : instance_(instance), window_(window_of(instance, setup.size)), searcher_(std::move(searcher)) {}

void SearchBenchmark::poison(Context& /*context*/) { text_ = "not searched\n"; }

Sample SearchBenchmark::run(Context& context) {
  return {wall_ms([&] {
    text_.clear();
    PointWriter writer(problem(), [this](std::string_view piece) { text_ += piece; });
    search_in_batches({context, searcher_}, {problem(), window_, [&](auto hits) { writer.write(hits); }});
  })};
}

std::optional<std::string> SearchBenchmark::check(Context& context) {
  if (window_.end - window_.begin == instance_points) {
    const std::string digest = sha256(text_);
    if (digest == instance_.sha256) return std::nullopt;
    return "its " + lines_in(text_) + " lines have SHA-256 " + digest + ", not " + std::string(instance_.sha256);
  }
  if (!expected_) expected_ = expected_text(context);
  if (!expected_) return "the search of the whole instance, which checks this part, has the wrong SHA-256";
  if (text_ == *expected_) return std::nullopt;
  const auto difference = std::ranges::mismatch(text_, *expected_).in1;
  return "its " + lines_in(text_) + " lines differ from the " + lines_in(*expected_) + " expected after the first " +
         lines_in({text_.begin(), difference});
}

// A window too large for the plain loop is cut from the whole answer, which the digest vouches for.
std::optional<std::string> SearchBenchmark::expected_text(Context& context) const {
  std::vector<std::uint64_t> hits;
  if (window_.end - window_.begin <= most_plainly_checked) {
    find_plainly(problem(), window_, hits);
    return text_of(hits);
  }
  const auto keep = [&](auto found) { hits.insert(hits.end(), found.begin(), found.end()); };
  search_in_batches({context, make_cpu_searcher(Version::pruned)}, {problem(), {0, instance_points}, keep});
  if (sha256(text_of(hits)) != instance_.sha256) return std::nullopt;
  return text_of({std::ranges::lower_bound(hits, window_.begin), std::ranges::lower_bound(hits, window_.end)});
}

std::string SearchBenchmark::text_of(std::span<const std::uint64_t> hits) const {
  std::string text;
  PointWriter(problem(), [&](std::string_view piece) { text += piece; }).write(hits);
  return text;
}

Reference SearchBenchmark::reference(const std::string& name, std::uint64_t most_points, Finder find) {
  const std::uint64_t points = window_.end - window_.begin;
  if (points <= most_points) {
    return wall_reference(name, [this, find = std::move(find)] { text_ = text_of(find(window_)); });
  }
  const std::uint64_t share = (points - 1) / most_points + 1;
  const std::uint64_t spacing = points / sampled_batches;
  const std::uint64_t batch = spacing / share;
  auto estimate = [this, find = std::move(find), points, spacing, batch] {
    const double ms = wall_ms([&] {
      text_.clear();
      for (std::uint64_t i = 0; i < sampled_batches; ++i) {
        const std::uint64_t begin = window_.begin + i * spacing;
        text_ += text_of(find({begin, begin + batch}));
      }
    });
    return Sample{ms * static_cast<double>(points) / static_cast<double>(sampled_batches * batch)};
  };
  return {.name = name + " on 1/" + std::to_string(share) + " of the batches",
          .run = std::move(estimate),
          .is_checked = false,
          .is_estimate = true};
}

}  // namespace weft::workloads::search
