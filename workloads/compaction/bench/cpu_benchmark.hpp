#pragma once

#include "compaction/bench/benchmark.hpp"
#include "compaction/bench/cpu_references.hpp"
#include "compaction/bench/launches.hpp"
#include "support/benchmark_parts.hpp"
#include "support/free_memory.hpp"

#include <weft/workloads/compact.hpp>

namespace weft::workloads::compaction {

class CpuBenchmark final : public SelectBenchmark {
 public:
  CpuBenchmark(const Case& wanted, Rule rule) : SelectBenchmark(wanted, rule), threads_(wanted.threads) {
    require_memory(wanted.size, 2 * sizeof(Element) + (is_by_scan() ? sizeof(std::uint64_t) : 0));
    input_.resize(wanted.size);
    output_.resize(wanted.size);
    if (is_by_scan()) places_.resize(selection_of(input_, output_).candidates());
    for (std::size_t i = 0; i < input_.size(); ++i) input_[i] = problem().element(i);
  }

  void poison(Context& /*context*/) override {
    std::ranges::fill(output_, ~Element{0});
    std::ranges::fill(places_, 0);
    count_ = poisoned_count;
  }

  Sample run(Context& context) override {
    return time_launch(context.tasks, [&] { return launch(context.tasks); });
  }

  std::optional<std::string> check(Context& /*context*/) override {
    const CheckedPart all{problem().count(0, input_.size()),
                          problem().first_mismatch(output_.data(), 0, input_.size(), 0)};
    return verdict(count_, std::span(&all, 1));
  }

  std::vector<Reference> references(Variant variant) override {
    const CpuPeer peer(variant, threads_);
    const std::size_t parts = variant == Variant::serial ? 1 : threads_;
    const auto select = problem().picks_repeats ? &peer_select<true> : &peer_select<false>;
    return {wall_reference(peer.with("parallel_scan"),
                           [this, peer, parts, select] { count_ = select(peer, parts, input_, output_.data()); })};
  }

 private:
  Launch launch(TaskSystem& tasks) {
    if (is_by_scan()) return launch_steps(tasks, selection_of(input_, output_), places_, count_);
    return problem().picks_repeats ? repeats(tasks, std::span(input_), std::span(output_), count_)
                                   : compact(tasks, input_, std::span(output_), count_);
  }

  std::size_t threads_;
  std::vector<Element> input_;
  std::vector<Element> output_;
  std::vector<std::uint64_t> places_;
  std::size_t count_ = 0;
};

}  // namespace weft::workloads::compaction
