#include "benchmarks/overhead/bulk.hpp"

#include "benchmarks/overhead/tally.hpp"
#include "support/timing.hpp"

#include <algorithm>
#include <ctime>
#include <random>

namespace weft::workloads::overhead {
namespace {

constexpr std::chrono::milliseconds idle_period{10};
constexpr std::uint32_t skewed_steps = 400;

struct alignas(128) Slice {
  std::array<std::uint32_t, 512> values;
};
using Buffer = std::array<Slice, BulkLoop::tasks>;

template <BulkWork Work>
struct Task {
  Tally* tally;
  const Buffer* from;
  Buffer* to;

  void operator()(std::size_t task) const {
    tally->count(task);
    if constexpr (Work == BulkWork::copy) {
      std::ranges::transform((*from)[task].values, (*to)[task].values.begin(), [](auto value) { return value + 1; });
    } else if constexpr (Work == BulkWork::skewed) {
      (*to)[task].values[0] =
          scheduler::count_even_steps((*from)[task].values[0], skewed_steps * static_cast<std::uint32_t>(task));
    }
  }

  /// What a launch adds to an element, if it writes it.
  static std::optional<std::size_t> gain(std::size_t task, std::size_t element) {
    if (Work == BulkWork::copy) return 1;
    if (Work == BulkWork::skewed && element == 0) return scheduler::even_steps(skewed_steps) * task;
    return std::nullopt;
  }
};

double process_cpu_ms() { return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

template <BulkWork Work>
class Bulk final : public Benchmark {
 public:
  Bulk(const Case& wanted, std::vector<BulkPeer> peers)
      : loop_{wanted.size, {TaskBody::of(tasks_[0]), TaskBody::of(tasks_[1])}}, peers_(std::move(peers)) {
    if (Work == BulkWork::idle) loop_.period = idle_period;
    std::mt19937 random(wanted.seed);
    for (Slice& slice : input_) std::ranges::generate(slice.values, std::ref(random));
  }

  void poison(Context& /*context*/) override {
    tally_.clear();
    buffers_ = {};
  }

  Sample run(Context& context) override {
    return measure([this, &tasks = context.tasks](const BulkLoop& loop, const Stopwatch& time) {
      const std::array options{LaunchOptions{.name = "bulk", .reads = {buffers_[0]}, .writes = {buffers_[1]}},
                               LaunchOptions{.name = "bulk", .reads = {buffers_[1]}, .writes = {buffers_[0]}}};
      time([&] {
        loop.for_each_launch([&](std::size_t turn) { tasks.run(BulkLoop::tasks, loop.bodies[turn], options[turn]); });
      });
    });
  }

  std::optional<std::string> check(Context& /*context*/) override {
    if (auto wrong = tally_.check(BulkLoop::tasks, loop_.launches)) return wrong;
    const Buffer& result = buffers_[loop_.launches % 2];
    for (std::size_t task = 0; task < result.size() && loop_.launches > 0; ++task) {
      for (std::size_t i = 0; i < result[task].values.size(); ++i) {
        const auto gain = Task<Work>::gain(task, i);
        if (!gain) break;
        if (result[task].values[i] != static_cast<std::uint32_t>(input_[task].values[i] + *gain * loop_.launches)) {
          return "task " + std::to_string(task) + " left a wrong element " + std::to_string(i);
        }
      }
    }
    return std::nullopt;
  }

  std::vector<Reference> references(Variant /*variant*/) override {
    std::vector<Reference> all;
    all.reserve(peers_.size());
    for (const BulkPeer& peer : peers_) all.push_back({peer.name, [this, &peer] { return measure(peer.run); }});
    return all;
  }

 private:
  Sample measure(const std::function<void(const BulkLoop&, const Stopwatch&)>& side) {
    tally_.clear();
    buffers_[0] = input_;
    double wall = 0;
    double cpu = 0;
    side(loop_, [&](const std::function<void()>& region) {
      const double cpu_before = process_cpu_ms();
      wall = wall_ms(region);
      cpu = process_cpu_ms() - cpu_before;
    });
    Sample sample{Work == BulkWork::idle ? cpu : wall};
    if (loop_.launches == 0) return sample;
    if (Work == BulkWork::idle) {
      sample.details.emplace_back("% of a core", 100 * cpu / wall);
    } else {
      sample.details.emplace_back("µs a launch", 1e3 * wall / static_cast<double>(loop_.launches));
    }
    tally_.describe(sample);
    return sample;
  }

  Buffer input_{};
  std::array<Buffer, 2> buffers_{};
  Tally tally_;
  std::array<Task<Work>, 2> tasks_{{{&tally_, &buffers_[0], &buffers_[1]}, {&tally_, &buffers_[1], &buffers_[0]}}};
  BulkLoop loop_;
  std::vector<BulkPeer> peers_;
};

}  // namespace

std::unique_ptr<Benchmark> make_bulk(BulkWork work, const Case& wanted, std::vector<BulkPeer> peers) {
  if (work == BulkWork::empty) return std::make_unique<Bulk<BulkWork::empty>>(wanted, std::move(peers));
  if (work == BulkWork::copy) return std::make_unique<Bulk<BulkWork::copy>>(wanted, std::move(peers));
  if (work == BulkWork::skewed) return std::make_unique<Bulk<BulkWork::skewed>>(wanted, std::move(peers));
  return std::make_unique<Bulk<BulkWork::idle>>(wanted, std::move(peers));
}

}  // namespace weft::workloads::overhead
