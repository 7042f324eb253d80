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

class Histogram final : public Benchmark {
 public:
  explicit Histogram(const Case& wanted) : bytes_(wanted.size), parts_(wanted.arguments.whole("--parts", 1, 4096)) {
    std::mt19937_64 engine(wanted.seed);
    for (std::uint8_t& byte : bytes_) byte = static_cast<std::uint8_t>(engine());
    expected_ = count(bytes_);
  }

  void poison(Context& /*context*/) override { total_.fill(~std::uint64_t{0}); }

  Sample run(Context& context) override {
    const auto count_part = [this](std::size_t i) {
      const std::size_t begin = bytes_.size() * i / parts_.size();
      parts_[i] = count(std::span(bytes_).subspan(begin, bytes_.size() * (i + 1) / parts_.size() - begin));
    };
    const auto add_up = [this](std::size_t) {
      total_ = {};
      for (const Counts& part : parts_) {
        for (std::size_t value = 0; value < part.size(); ++value) total_[value] += part[value];
      }
    };
    weft::TaskSystem& tasks = context.tasks;
    return {wall_ms([&] {
      const weft::Launch counted =
          tasks.launch(parts_.size(), count_part, {.name = "count", .reads = {bytes_}, .writes = {parts_}});
      tasks.run(1, add_up, {.name = "add up", .after = {counted}, .reads = {parts_}, .writes = {total_}});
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
  std::vector<Counts> parts_;
  Counts total_{};
  Counts expected_{};
};

}  // namespace

WEFT_PLUGIN(tests) {
  tests.push_back({
      .name = "byte_histogram",
      .summary = "Counts how often each byte occurs",
      .size_unit = "bytes",
      .options = {{.names = "--parts", .help = "The tasks that share the bytes", .default_value = "64"}},
      .cpu = {.sizes = {100'000'000},
              .quick_sizes = {1'000'000},
              .make = [](const Case& wanted, Context&) { return std::make_unique<Histogram>(wanted); }},
  });
}
