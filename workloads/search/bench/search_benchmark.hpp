#pragma once

#include "search/bench/instances.hpp"
#include "search/searcher.hpp"
#include "support/fixture.hpp"

#include <cstdint>

namespace weft::workloads::search {

/// A row of a search's test: a window of an instance, from the problem to the output's text.
struct Row {
  /// Returns the hits of a range, ascending.
  using Finder = std::function<std::vector<std::uint64_t>(Range)>;

  Row(Fixture& fixture, const Instance& searched);

  /// All but the references, which each device adds.
  [[nodiscard]] Parts parts(Fixture& fixture, const std::shared_ptr<Searcher>& searcher) const;
  /// A reference that tries every point, or if there are more than `most_points`, an estimate from batches spread
  /// evenly over them.
  [[nodiscard]] Reference reference(const std::string& name, std::uint64_t most_points, const Finder& find) const;

  const Instance* instance;
  Range window;
  std::string* text;
};

}  // namespace weft::workloads::search
