#include <weft/kernels/detail/textbook.hpp>
#include <weft/kernels/scan.hpp>
#include <weft/kernels/sort.hpp>

#include "sort/line_scatter.hpp"
#include "sort/passes.hpp"
#include "sort/split.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace weft::kernels {
namespace {

/// An array of this size would not stay in the caches anyway.
constexpr std::size_t streaming_size = std::size_t{1} << 21;

/// Below this size one task sorts faster than a launch for each step and the buffers of a LineScatter do.
constexpr std::size_t small_size = 16384;

/// An array cut into nearly equal parts, each of fewer than 2^32 keys.
class Parts {
 public:
  Parts(std::size_t size, std::size_t least_size, std::size_t most)
      : size_(size), count_(std::max((size >> 31) + 1, std::min(size / least_size, most))) {}

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t begin(std::size_t part) const {
    return size_ / count_ * part + std::min(part, size_ % count_);
  }
  [[nodiscard]] std::size_t end(std::size_t part) const { return begin(part + 1); }
  template <class T>
  [[nodiscard]] std::span<T> of(std::span<T> array, std::size_t part) const {
    return array.subspan(begin(part), end(part) - begin(part));
  }

 private:
  std::size_t size_;
  std::size_t count_;
};

/// A few parts for each thread, so that a slow one holds up little. Each part reads the counts of all.
Parts radix_parts(std::size_t size, std::size_t threads) {
  return {size, 32768, threads <= 1 ? 1 : std::min<std::size_t>(4 * threads, 256)};
}

/// Returns the bits set in any ordinal.
template <bool Translates>
std::uint32_t count_digits(std::span<const std::uint32_t> keys, KeyOrder order, unsigned place, DigitTable& counts) {
  // Neighbours count in different tables, so that equal digits do not wait for each other.
  constexpr std::size_t ways = 4;
  std::uint32_t tables[ways][digit_values] = {};
  std::uint32_t seen = 0;
  const auto count = [&](std::size_t way, std::uint32_t key) {
    const std::uint32_t ordinal = Translates ? order.ordinal(key) : key;
    seen |= ordinal;
    ++tables[way][digit_of(ordinal, place)];
  };
  std::size_t i = 0;
  for (; i + ways <= keys.size(); i += ways) {
    for (std::size_t way = 0; way < ways; ++way) count(way, keys[i + way]);
  }
  for (; i < keys.size(); ++i) count(0, keys[i]);
  counts = {};
  for (const auto& table : tables) {
    for (unsigned digit = 0; digit < digit_values; ++digit) counts[digit] += table[digit];
  }
  return seen;
}

/// Where the part's first key with each digit goes.
DigitTable digit_starts(std::span<const DigitTable> counts, std::size_t part) {
  DigitTable totals{};
  DigitTable starts{};
  for (std::size_t other = 0; other < counts.size(); ++other) {
    if (other == part) starts = totals;
    for (unsigned digit = 0; digit < digit_values; ++digit) totals[digit] += counts[other][digit];
  }
  std::size_t smaller = 0;
  for (unsigned digit = 0; digit < digit_values; ++digit) {
    starts[digit] += smaller;
    smaller += totals[digit];
  }
  return starts;
}

/// Moves a stretch of keys that all have the same digit.
void move_together(const PassArrays& arrays, std::size_t begin, std::size_t end, std::size_t to) {
  std::transform(arrays.keys + begin, arrays.keys + end, arrays.sorted_keys + to,
                 [arrays](std::uint32_t key) { return arrays.written_as.key(arrays.read_as.ordinal(key)); });
  if (arrays.values != nullptr) std::copy(arrays.values + begin, arrays.values + end, arrays.sorted_values + to);
}

template <bool HasValues>
void scatter(const PassArrays& arrays, const DigitTable& starts, std::size_t begin, std::size_t end, unsigned place) {
  LineScatter<HasValues> lines(arrays, starts, arrays.size >= streaming_size);
  if (arrays.read_as.is_identity() && arrays.written_as.is_identity()) {
    lines.template run<false>(begin, end, place);
  } else {
    lines.template run<true>(begin, end, place);
  }
}

SortPlan plan_radix_sort(const SortJob& job, std::size_t threads) {
  SortPlan plan;
  const Parts parts = radix_parts(job.keys.size(), threads);
  const Passes passes(job, digit_bits, plan.scratch_bytes);
  const auto counts = reserve<DigitTable>(plan.scratch_bytes, parts.count());
  for (unsigned place = 0; place < passes.count(); ++place) {
    const auto count = [=, key_bits = job.key_bits](std::byte* scratch, std::size_t part) {
      const PassArrays arrays = passes.arrays(place, scratch);
      const auto counter = arrays.read_as.is_identity() ? count_digits<false> : count_digits<true>;
      const auto keys = parts.of(std::span(arrays.keys, arrays.size), part);
      check_key_bits(counter(keys, arrays.read_as, place, counts.in(scratch)[part]), key_bits);
    };
    const auto move = [=](std::byte* scratch, std::size_t part) {
      const PassArrays arrays = passes.arrays(place, scratch);
      const DigitTable starts = digit_starts(counts.in(scratch), part);
      const std::size_t begin = parts.begin(part);
      const std::size_t end = parts.end(part);
      const unsigned first = digit_of(arrays.read_as.ordinal(arrays.keys[begin]), place);
      if (counts.in(scratch)[part][first] == end - begin) return move_together(arrays, begin, end, starts[first]);
      (arrays.values != nullptr ? scatter<true> : scatter<false>)(arrays, starts, begin, end, place);
    };
    plan.steps.push_back({step_name("count", place), parts.count(), count});
    plan.steps.push_back({step_name("scatter", place), parts.count(), move});
  }
  return plan;
}

SortPlan plan_small_sort(const SortJob& job) {
  SortPlan plan;
  const Passes passes(job, digit_bits, plan.scratch_bytes);
  const auto sort = [=, key_bits = job.key_bits](std::byte* scratch, std::size_t /*part*/) {
    std::array<std::array<std::uint32_t, digit_values>, key_digits> slots{};
    std::uint32_t seen = 0;
    const PassArrays input = passes.arrays(0, scratch);
    for (const std::uint32_t key : std::span(input.keys, input.size)) {
      const std::uint32_t ordinal = input.read_as.ordinal(key);
      seen |= ordinal;
      for (unsigned place = 0; place < key_digits; ++place) ++slots[place][digit_of(ordinal, place)];
    }
    check_key_bits(seen, key_bits);
    for (unsigned place = 0; place < passes.count(); ++place) {
      const PassArrays arrays = passes.arrays(place, scratch);
      auto& next_slot = slots[place];
      for (std::uint32_t smaller = 0; std::uint32_t& count : next_slot) smaller += std::exchange(count, smaller);
      for (std::size_t i = 0; i < arrays.size; ++i) {
        const std::uint32_t ordinal = arrays.read_as.ordinal(arrays.keys[i]);
        const std::uint32_t slot = next_slot[digit_of(ordinal, place)]++;
        arrays.sorted_keys[slot] = arrays.written_as.key(ordinal);
        if (arrays.values != nullptr) arrays.sorted_values[slot] = arrays.values[i];
      }
    }
  };
  plan.steps.push_back({"sort", 1, sort});
  return plan;
}

/// Writes the stretch of the sorted keys from `begin` up to `end`, given how often each key occurs.
void write_runs(std::span<const std::size_t> totals, std::uint32_t* sorted, std::size_t begin, std::size_t end) {
  std::size_t run_end = 0;
  for (std::uint32_t key = 0; begin < end; ++key) {
    run_end = std::min(end, run_end + totals[key]);
    if (run_end <= begin) continue;
    std::fill(sorted + begin, sorted + run_end, key);
    begin = run_end;
  }
}

SortPlan plan_counting_sort(const SortJob& job, std::size_t threads) {
  SortPlan plan;
  const std::size_t bins = std::size_t{1} << job.key_bits;
  const Parts parts(job.keys.size(), std::size_t{4} << most_counted_bits, threads);
  const Parts bin_parts(bins, 1024, parts.count());
  const std::size_t table_size = std::max<std::size_t>(bins, 32);  // Tables share no cache line.
  const auto tables = reserve<std::uint32_t>(plan.scratch_bytes, parts.count() * table_size);
  const auto totals = reserve<std::size_t>(plan.scratch_bytes, bins);

  const auto count = [=](std::byte* scratch, std::size_t part) {
    const std::span<std::uint32_t> table = tables.in(scratch).subspan(part * table_size, bins);
    std::ranges::fill(table, 0);
    std::uint32_t seen = 0;
    for (const std::uint32_t key : parts.of(job.keys, part)) {
      seen |= key;
      ++table[key & (table.size() - 1)];
    }
    check_key_bits(seen, job.key_bits);
  };
  const auto add_up = [=](std::byte* scratch, std::size_t part) {
    const std::span<std::size_t> sums = bin_parts.of(totals.in(scratch), part);
    std::ranges::fill(sums, 0);
    for (std::size_t table = 0; table < parts.count(); ++table) {
      const std::uint32_t* const counts = &tables.in(scratch)[table * table_size + bin_parts.begin(part)];
      std::transform(sums.begin(), sums.end(), counts, sums.begin(), std::plus<>());
    }
  };
  const auto write = [=](std::byte* scratch, std::size_t part) {
    write_runs(totals.in(scratch), job.sorted_keys.data(), parts.begin(part), parts.end(part));
  };
  plan.steps.push_back({"sort count", parts.count(), count});
  plan.steps.push_back({"sort totals", bin_parts.count(), add_up});
  plan.steps.push_back({"sort write", parts.count(), write});
  return plan;
}

}  // namespace

SortPlan plan_sort(const SortJob& job, std::size_t threads) {
  check_sort_job(job);
  if (job.keys.empty()) return {};
  // With far more bins than keys, clearing and reading the bins takes longer than the passes.
  const bool counts =
      job.values.empty() && job.key_bits <= most_counted_bits && job.keys.size() * 4 >> job.key_bits > 0;
  if (counts) return plan_counting_sort(job, threads);
  return job.keys.size() < small_size ? plan_small_sort(job) : plan_radix_sort(job, threads);
}

SortPlan plan_split_sort(const SortJob& job, std::size_t threads) {
  check_sort_job(job);
  if (job.keys.empty()) return {};
  SortPlan plan;
  const Parts parts = radix_parts(job.keys.size(), threads);
  const Splits splits(job, plan.scratch_bytes);
  const auto sums = reserve<std::uint32_t>(plan.scratch_bytes, parts.count());
  const auto scan = [=](std::byte* scratch, std::size_t part) {
    const std::span<std::uint32_t> ones = parts.of(splits.ones(scratch), part);
    const std::span<const std::uint32_t> earlier = sums.in(scratch).first(part);
    scan_block<std::uint32_t>(ones, ones, std::reduce(earlier.begin(), earlier.end()), {.kind = ScanKind::inclusive});
  };
  for (unsigned bit = 0; bit < splits.count(); ++bit) {
    const auto flag = [=](std::byte* scratch, std::size_t part) {
      const Split split = splits.at(bit, scratch);
      for (std::size_t i = parts.begin(part), end = parts.end(part); i < end; ++i) split.flag(i);
      sums.in(scratch)[part] = sum_block<std::uint32_t>(parts.of(splits.ones(scratch), part));
    };
    const auto move = [=](std::byte* scratch, std::size_t part) {
      const Split split = splits.at(bit, scratch);
      for (std::size_t i = parts.begin(part), end = parts.end(part); i < end; ++i) split.scatter(i);
    };
    plan.steps.push_back({step_name("flag", bit), parts.count(), flag});
    plan.steps.push_back({step_name("scan", bit), parts.count(), scan});
    plan.steps.push_back({step_name("split", bit), parts.count(), move});
  }
  return plan;
}

}  // namespace weft::kernels
