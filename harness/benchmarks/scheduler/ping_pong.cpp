#include "benchmarks/scheduler/aligned_vector.hpp"
#include "benchmarks/scheduler/program.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <random>

namespace weft::workloads::scheduler {
namespace {

constexpr std::size_t tasks_per_hop = 64;
constexpr std::uint32_t equal_steps = 32;

enum class Load : std::uint8_t { copy, equal, unequal };

std::uint32_t falling_steps(std::size_t element, std::size_t size) {
  const auto last = static_cast<std::uint32_t>(size - 1);
  return 2 * equal_steps * (last - static_cast<std::uint32_t>(element)) / last;
}

struct Hop {
  Load load;
  std::span<const std::uint32_t> from;
  std::span<std::uint32_t> to;

  void operator()(std::size_t task) const {
    const std::size_t share = from.size() / tasks_per_hop;
    const std::size_t begin = task * share;
    if (load == Load::copy) {
      std::ranges::copy(from.subspan(begin, share), &to[begin]);
      to[begin] = from[begin] + 1;  // A pure copy would look the same had the task been lost.
    } else if (load == Load::equal) {
      for (std::size_t i = begin; i < begin + share; ++i) to[i] = count_even_steps(from[i], equal_steps);
    } else {
      for (std::size_t i = begin; i < begin + share; ++i)
        to[i] = count_even_steps(from[i], falling_steps(i, to.size()));
    }
  }
};

class PingPong final : public Program {
 public:
  PingPong(const Scale& scale, Load load) : load_(load), input_(scale.work) {
    std::mt19937 random(scale.seed);
    std::ranges::generate(input_, std::ref(random));
    for (auto& buffer : buffers_) buffer.resize(scale.work);
    // The first launch reads the input, which is never written, so every run gives the same result.
    hops_ = {Hop{load, buffers_[1], buffers_[0]}, Hop{load, buffers_[0], buffers_[1]}, Hop{load, input_, buffers_[0]}};
    for (std::size_t launch = 0; launch < scale.launches; ++launch) {
      Hop& hop = hops_[launch == 0 ? 2 : launch % 2];
      add_to_chain({launch % 2 == 0 ? "ping" : "pong", tasks_per_hop, TaskBody::of(hop), {hop.from}, hop.to});
    }
  }

  void poison() override {
    for (auto& buffer : buffers_) std::ranges::transform(input_, buffer.begin(), [](auto x) { return x ^ (1U << 31); });
  }

  std::optional<std::string> check() override {
    const auto& result = buffers_[(steps().size() - 1) % 2];
    for (std::size_t i = 0; i < result.size(); ++i) {
      const std::uint32_t expected = input_[i] + static_cast<std::uint32_t>(steps().size()) * gain(i);
      if (result[i] != expected) return mismatch("element", i, result[i], expected);
    }
    return std::nullopt;
  }

 private:
  /// What one launch adds to an element.
  [[nodiscard]] std::uint32_t gain(std::size_t element) const {
    if (load_ == Load::copy) return element % (input_.size() / tasks_per_hop) == 0 ? 1 : 0;
    return even_steps(load_ == Load::equal ? equal_steps : falling_steps(element, input_.size()));
  }

  Load load_;
  AlignedVector<std::uint32_t> input_;
  std::array<AlignedVector<std::uint32_t>, 2> buffers_;
  std::array<Hop, 3> hops_{};
};

}  // namespace

std::unique_ptr<Program> ping_pong_copy(const Scale& scale) { return std::make_unique<PingPong>(scale, Load::copy); }
std::unique_ptr<Program> ping_pong_equal(const Scale& scale) { return std::make_unique<PingPong>(scale, Load::equal); }
std::unique_ptr<Program> ping_pong_unequal(const Scale& scale) {
  return std::make_unique<PingPong>(scale, Load::unequal);
}

}  // namespace weft::workloads::scheduler
