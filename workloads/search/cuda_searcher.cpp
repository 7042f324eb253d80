#include "search/searcher.hpp"

#include <weft/cuda.hpp>
#include <weft/kernels/search_cuda.hpp>

#include <algorithm>
#include <vector>

namespace weft::workloads::search {
namespace {

// A warp walks each part. With a few batches in flight, this many fill the largest GPUs.
constexpr std::size_t pruned_parts = 2048;
constexpr std::uint64_t exhaustive_points = std::uint64_t{1} << 31U;

/// The same array on the host and on the device.
template <class T>
struct Mirrored {
  Mirrored(cuda::Device& gpu, std::size_t count)
      : host(gpu.pinned_buffer<T>(count)), device(gpu.device_buffer<T>(count)) {}

  void upload(std::size_t count, cudaStream_t stream) const {
    cuda::check(cudaMemcpyAsync(device.data(), host.data(), count * sizeof(T), cudaMemcpyHostToDevice, stream),
                "copying a search's input");
  }

  void download(cudaStream_t stream) const {
    cuda::check(cudaMemcpyAsync(host.data(), device.data(), host.size() * sizeof(T), cudaMemcpyDeviceToHost, stream),
                "copying a search's hits");
  }

  cuda::PinnedBuffer<T> host;
  cuda::DeviceBuffer<T> device;
};

class CudaSearcher final : public Searcher {
 public:
  CudaSearcher(cuda::Device& gpu, Capacity capacity) : Searcher(capacity), tables_(gpu, Plan::table_bytes()) {
    for (std::size_t i = 0; i < capacity.slots; ++i) {
      slots_.push_back({.parts = {gpu, 2 * pruned_parts}, .hits = {gpu, capacity.hits}, .tally = {gpu, 1}});
    }
  }

  [[nodiscard]] std::uint64_t exhaustive_batch(const Context& /*context*/) const override { return exhaustive_points; }

  Launch load(Context& context, const Plan& plan) override {
    std::ranges::copy(plan.tables(), tables_.host.data());
    return context.gpu->launch([this](cudaStream_t stream) { tables_.upload(tables_.host.size(), stream); },
                               {.name = "search: upload plan"});
  }

  Launch search(Context& context, const Plan& plan, Range batch, std::size_t slot,
                const LaunchOptions& options) override {
    return context.gpu->launch(
        [this, &plan, batch, slot](cudaStream_t stream) { enqueue(plan, batch, slots_[slot], stream); }, options);
  }

  Findings findings(std::size_t slot) override {
    return {slots_[slot].hits.host.span(), *slots_[slot].tally.host.data()};
  }

 private:
  struct Slot {
    Mirrored<Range> parts;
    Mirrored<std::uint64_t> hits;
    Mirrored<Tally> tally;
  };

  void enqueue(const Plan& plan, Range batch, const Slot& slot, cudaStream_t stream) const {
    const kernels::search::DeviceMemory memory{tables_.device.data(), slot.hits.device.span(),
                                               slot.tally.device.data()};
    if (plan.method() == Method::pruned) {
      const std::vector<Range> parts = plan.divide(batch, pruned_parts);
      std::ranges::copy(parts, slot.parts.host.data());
      slot.parts.upload(parts.size(), stream);
      cuda::check(find_pruned(slot.parts.device.span().first(parts.size()), memory, stream), "a pruned search");
    } else {
      cuda::check(find_exhaustively(plan, batch, memory, stream), "an exhaustive search");
    }
    // Copying the whole buffer takes less than a trip to the host to learn how much of it is used.
    slot.hits.download(stream);
    slot.tally.download(stream);
  }

  Mirrored<std::byte> tables_;
  std::vector<Slot> slots_;
};

}  // namespace

std::unique_ptr<Searcher> make_cuda_searcher(cuda::Device& gpu, Capacity capacity) {
  return std::make_unique<CudaSearcher>(gpu, capacity);
}

}  // namespace weft::workloads::search
