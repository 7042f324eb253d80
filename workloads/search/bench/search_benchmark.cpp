#include "search/bench/search_benchmark.hpp"

#include "search/batches.hpp"
#include "search/bench/point_writer.hpp"
#include "search/bench/sha256.hpp"

#include <algorithm>

namespace weft::workloads::search {
namespace {

constexpr std::uint64_t most_plainly_checked = 1U << 26U;
constexpr std::uint64_t sampled_batches = 8;

std::string lines_in(std::string_view text) { return std::to_string(std::ranges::count(text, '\n')); }

std::string text_of(const Problem& problem, std::span<const std::uint64_t> hits) {
  std::string text;
  PointWriter(problem, [&](std::string_view piece) { text += piece; }).write(hits);
  return text;
}

// A window too large for the plain loop is cut from the whole answer, which the digest vouches for.
std::optional<std::string> expected_text(Context& context, const Instance& instance, Range window) {
  const Problem& problem = instance.problem;
  std::vector<std::uint64_t> hits;
  if (window.end - window.begin <= most_plainly_checked) {
    find_plainly(problem, window, hits);
    return text_of(problem, hits);
  }
  const auto keep = [&](auto found) { hits.insert(hits.end(), found.begin(), found.end()); };
  search_in_batches({context, make_cpu_searcher(Version::pruned)}, {problem, {0, instance_points}, keep});
  if (sha256(text_of(problem, hits)) != instance.sha256) return std::nullopt;
  return text_of(problem, {std::ranges::lower_bound(hits, window.begin), std::ranges::lower_bound(hits, window.end)});
}

Fault check_row(const Row& row, std::optional<std::string>* expected, Context& context) {
  const std::string& text = *row.text;
  if (row.window.end - row.window.begin == instance_points) {
    const std::string digest = sha256(text);
    if (digest == row.instance->sha256) return std::nullopt;
    return "its " + lines_in(text) + " lines have SHA-256 " + digest + ", not " + std::string(row.instance->sha256);
  }
  if (!*expected) *expected = expected_text(context, *row.instance, row.window);
  if (!*expected) return "the search of the whole instance, which checks this part, has the wrong SHA-256";
  if (text == **expected) return std::nullopt;
  return "its " + lines_in(text) + " lines differ from the " + lines_in(**expected) + " expected after the first " +
         lines_in({text.begin(), std::ranges::mismatch(text, **expected).in1});
}

}  // namespace

Row::Row(Fixture& fixture, const Instance& searched)
    : instance(fixture.keep(searched)),
      window(window_of(searched, fixture.wanted.size)),
      text(fixture.make<std::string>()) {}

Parts Row::parts(Fixture& fixture, const std::shared_ptr<Searcher>& searcher) const {
  const auto run = [*this, searcher](Context& context) {
    return Sample{wall_ms([&] {
      text->clear();
      PointWriter writer(instance->problem, [&](std::string_view piece) { *text += piece; });
      search_in_batches({context, searcher}, {instance->problem, window, [&](auto hits) { writer.write(hits); }});
    })};
  };
  return {.poison = [*this](Context&) { *text = "not searched\n"; },
          .run = run,
          .check = std::bind_front(check_row, *this, fixture.make<std::optional<std::string>>())};
}

Reference Row::reference(const std::string& name, std::uint64_t most_points, const Finder& find) const {
  const std::uint64_t points = window.end - window.begin;
  if (points <= most_points)
    return wall_reference(name, [=, *this] { *text = text_of(instance->problem, find(window)); });
  const std::uint64_t share = (points - 1) / most_points + 1;
  const std::uint64_t spacing = points / sampled_batches;
  const std::uint64_t batch = spacing / share;
  const auto estimate = [=, *this] {
    const double ms = wall_ms([&] {
      text->clear();
      for (std::uint64_t i = 0; i < sampled_batches; ++i) {
        const std::uint64_t begin = window.begin + i * spacing;
        *text += text_of(instance->problem, find({begin, begin + batch}));
      }
    });
    return Sample{ms * static_cast<double>(points) / static_cast<double>(sampled_batches * batch)};
  };
  return {.name = name + " on 1/" + std::to_string(share) + " of the batches",
          .run = estimate,
          .is_checked = false,
          .is_estimate = true};
}

}  // namespace weft::workloads::search
