#pragma once

#include "interface/benchmark.hpp"
#include "search/bench/instances.hpp"
#include "search/searcher.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::workloads::search {

/// A row of a search's test: a window of an instance, from the problem to the output's text. Each device adds its
/// references.
class SearchBenchmark : public Benchmark {
 public:
  SearchBenchmark(const Case& setup, const Instance& instance, std::unique_ptr<Searcher> searcher);

  void poison(Context& context) override;
  [[nodiscard]] Sample run(Context& context) override;
  [[nodiscard]] std::optional<std::string> check(Context& context) override;

 protected:
  /// Returns the hits of a range, ascending.
  using Finder = std::function<std::vector<std::uint64_t>(Range)>;

  [[nodiscard]] const Problem& problem() const noexcept { return instance_.problem; }
  /// A reference that tries every point, or if there are more than `most_points`, an estimate from batches spread
  /// evenly over them.
  [[nodiscard]] Reference reference(const std::string& name, std::uint64_t most_points, Finder find);

 private:
  [[nodiscard]] std::string text_of(std::span<const std::uint64_t> hits) const;
  [[nodiscard]] std::optional<std::string> expected_text(Context& context) const;

  Instance instance_;
  Range window_;
  std::shared_ptr<Searcher> searcher_;
  std::string text_;
  std::optional<std::string> expected_;
};

}  // namespace weft::workloads::search
