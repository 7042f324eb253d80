#pragma once

#include "graph/bulk.hpp"
#include "lane.hpp"

namespace weft::detail {

/// Whether work of higher priority than this is short of threads.
[[nodiscard]] bool is_outranked(Lane& lane, Priority priority) noexcept;

/// Fills in `bulk` for `node` and lets other threads in. The node is locked.
[[nodiscard]] Opening open_bulk(Lane& lane, Bulk& bulk, Node& node) noexcept;

/// One thread's stay in one Bulk. Use it once.
class Visit {
 public:
  /// With `yields`, the thread leaves between units when it is outranked.
  Visit(Lane& lane, Opening opening, bool yields) noexcept;

  /// Both run units until none is left to take, and return the node if this thread must end it.
  [[nodiscard]] Node* as_guest() noexcept;
  [[nodiscard]] Node* as_opener() noexcept;
  /// For the opener of a blocking run. Returns once every unit is done.
  void to_the_end(Node& node) noexcept;

  /// After `as_guest`: the Bulk's next use, if its opener went straight on to one.
  [[nodiscard]] Opening sequel() const noexcept;

 private:
  [[nodiscard]] bool work_as_opener() noexcept;
  [[nodiscard]] Node* report() noexcept;
  [[nodiscard]] bool all_done() const noexcept;
  [[nodiscard]] bool is_open() const noexcept;
  [[nodiscard]] bool expects_company() const noexcept;
  template <class Done>
  [[nodiscard]] bool within_grace(Done done) const noexcept;
  void note_deserted_slices() noexcept;
  void adopt_deserted_slices() noexcept;
  void drain(std::uint32_t slice_index, End end) noexcept;
  void steal() noexcept;
  void close() noexcept;

  Lane& lane_;
  Opening opening_;
  Bulk& bulk_;
  std::uint32_t slices_;
  std::uint32_t home_;
  bool yields_;
  bool outranked_ = false;
  bool ended_in_grace_ = false;
  std::uint32_t unreported_ = 0;
};

}  // namespace weft::detail
