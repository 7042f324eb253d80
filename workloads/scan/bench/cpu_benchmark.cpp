#include "scan/bench/benchmark.hpp"
#include "scan/bench/cpu_references.hpp"
#include "scan/bench/cpu_scan.hpp"
#include "support/free_memory.hpp"
#include "support/timing.hpp"

#include <weft/workloads/scan.hpp>

#include <algorithm>

namespace weft::workloads::scan {
namespace {

template <class T>
class CpuBenchmark final : public ScanBenchmark<T> {
 public:
  CpuBenchmark(const Setup& wanted, Context& /*context*/) : ScanBenchmark<T>(wanted) {
    require_memory(wanted.size, (wanted.spare_size() == 0 ? 2 : 3) * sizeof(T));
    input_.resize(wanted.size);
    output_.resize(wanted.size);
    spare_.resize(wanted.spare_size());
    const InputRecipe recipe = wanted.recipe;
    for (std::size_t i = 0; i < input_.size(); ++i) input_[i] = recipe.element<T>(i);
    this->plan(input_, output_, spare_);
  }

  void poison(Context& /*context*/) override {
    for (const std::span<T> written : {std::span(output_), std::span(spare_)}) {
      std::ranges::fill(std::as_writable_bytes(written), std::byte{poison_byte});
    }
  }

  std::vector<Reference> references(Variant variant) override {
    const CpuPeer peer(variant, setup().threads);
    if (setup().rival == Rival::same_passes) {
      return {this->reference(peer.running("plain passes"),
                              [this, peer] { return wall_ms([&] { run_passes_on(peer); }); })};
    }
    const std::size_t parts = variant == Variant::serial ? 1 : setup().threads;
    return {this->reference(peer.with("parallel_scan"), [this, peer, parts] {
      return wall_ms([&] { peer_scan<T>(peer, parts, input_, output_, setup().kind); });
    })};
  }

 private:
  using ScanBenchmark<T>::passes;
  using ScanBenchmark<T>::setup;

  double launches_ms(Context& context) override {
    return wall_ms([&] {
      Launch last;
      if (setup().method == Method::tuned) {
        last = setup().kind == kernels::ScanKind::inclusive ? inclusive_scan(context.tasks, input_, std::span(output_))
                                                            : exclusive_scan(context.tasks, input_, std::span(output_));
      }
      for (const auto& pass : passes()) last = launch_pass(context.tasks, pass, last);
      context.tasks.wait(last);
    });
  }

  Mismatch<T> find_mismatch(Context& /*context*/, Criterion criterion) override {
    return first_mismatch(input_.data(), output_.data(), 0, input_.size(), {}, criterion);
  }

  void run_passes_on(const CpuPeer& peer) const {
    for (const auto& pass : passes()) {
      const PassTasks<T> tasks(pass);
      peer.for_ranges(tasks.count(), [&](std::size_t begin, std::size_t end) { tasks.run(begin, end); });
    }
  }

  std::vector<T> input_;
  std::vector<T> output_;
  std::vector<T> spare_;
};

}  // namespace

std::unique_ptr<Benchmark> make_cpu_benchmark(const Case& input, Rival rival, Context& context) {
  return make_typed<CpuBenchmark>(input, rival, context);
}

}  // namespace weft::workloads::scan
