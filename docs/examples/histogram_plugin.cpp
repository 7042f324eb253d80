// A workload of your own, for `weft run --plugin ./libhistogram_plugin.so`.

#include <weft/workloads/plugin.hpp>

#include <array>
#include <random>
#include <span>

namespace {

using namespace weft::workloads;
using Counts = std::array<std::uint64_t, 256>;

Counts count(std::span<const std::uint8_t> bytes) {
  Counts counts{};
  for (const std::uint8_t byte : bytes) ++counts[byte];
  return counts;
}

Counts add(Counts sum, const Counts& more) {
  for (std::size_t value = 0; value < sum.size(); ++value) sum[value] += more[value];
  return sum;
}

class Histogram final : public Benchmark {
 public:
  explicit Histogram(const Case& wanted) : bytes_(wanted.size), grain_(wanted.arguments.whole("--grain", 1, 1 << 30)) {
    std::mt19937_64 engine(wanted.seed);
    for (std::uint8_t& byte : bytes_) byte = static_cast<std::uint8_t>(engine());
    expected_ = count(bytes_);
  }

  void poison(Context& /*context*/) override { total_.fill(~std::uint64_t{0}); }

  Sample run(Context& context) override {
    const auto part = [this](weft::Range r) { return count(std::span(bytes_).subspan(r.first, r.size())); };
    return {wall_ms([&] {
      total_ = context.tasks.reduce(weft::blocks(bytes_.size(), grain_), Counts{}, part, add,
                                    {.name = "count", .reads = {bytes_}});
    })};
  }

  std::optional<std::string> check(Context& /*context*/) override {
    if (total_ == expected_) return std::nullopt;
    return "the counts differ from a plain loop's";
  }

  std::vector<Reference> references(weft::Variant /*variant*/) override {
    return {{"plain loop", [this] { return Sample{wall_ms([this] { total_ = count(bytes_); })}; }}};
  }

 private:
  std::vector<std::uint8_t> bytes_;
  std::size_t grain_;
  Counts total_{};
  Counts expected_{};
};

}  // namespace

WEFT_PLUGIN(tests) {
  tests.push_back({
      .name = "byte_histogram",
      .summary = "Counts how often each byte occurs",
      .size_unit = "bytes",
      .options = {{.names = "--grain", .help = "The bytes in a block", .default_value = "65536"}},
      .cpu = {.sizes = {100'000'000},
              .quick_sizes = {1'000'000},
              .make = [](const Case& wanted, Context&) { return std::make_unique<Histogram>(wanted); }},
  });
}
