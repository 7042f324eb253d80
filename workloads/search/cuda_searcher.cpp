#include "interface/errors.hpp"
#include "search/mirrored.hpp"
#include "search/searcher.hpp"

#include <weft/cuda.hpp>
#include <weft/kernels/detail/search_cuda.hpp>

#include <algorithm>
#include <vector>

namespace weft::workloads::search {
namespace {

// A warp walks each part. With a few batches in flight, this many fill the largest GPUs.
constexpr std::size_t pruned_parts = 2048;
constexpr std::uint64_t batch_nodes = 1U << 22U;
constexpr std::uint64_t batch_points = std::uint64_t{1} << 31U;

class CudaSearcher : public Searcher {
 public:
  CudaSearcher(cuda::Device& gpu, Version version, Capacity capacity)
      : Searcher(version, capacity), tables_(gpu, Plan::table_bytes(), version == Version::managed) {}

  Launch load(const Context& context, const Plan& plan) override {
    std::ranges::copy(plan.tables(), tables_.host().begin());
    return context.gpu->launch([this](cudaStream_t stream) { tables_.upload(Plan::table_bytes(), stream); },
                               {.name = "upload plan", .reads = {tables_.host()}, .writes = {tables()}});
  }

 protected:
  [[nodiscard]] std::span<const std::byte> tables() const { return tables_.device(); }

 private:
  Mirrored<std::byte> tables_;
};

class CudaBufferSearcher final : public CudaSearcher {
 public:
  CudaBufferSearcher(cuda::Device& gpu, Version version, Capacity capacity) : CudaSearcher(gpu, version, capacity) {
    const bool is_managed = version == Version::managed;
    for (std::size_t i = 0; i < capacity.slots; ++i) {
      slots_.push_back(
          {.parts = {gpu, 2 * pruned_parts}, .hits = {gpu, capacity.hits, is_managed}, .tally = {gpu, 1, is_managed}});
    }
  }

  [[nodiscard]] std::uint64_t batch_work(const Context& /*context*/) const override {
    return version() == Version::pruned ? batch_nodes : batch_points;
  }

  Launch search(const Context& context, const Plan& plan, const Batch& batch, std::size_t slot,
                const Dependencies& after) override {
    const Slot& own = slots_[slot];
    Launch searched = context.gpu->launch(
        [this, &plan, points = batch.points, &own](cudaStream_t stream) { enqueue(plan, points, own, stream); },
        {.name = launch_name("search", batch),
         .after = after,
         .reads = {tables()},
         .writes = {own.parts.host(), own.parts.device(), own.hits.device(), own.tally.device()}});
    if (version() == Version::managed) return searched;

    // Copying the whole buffer takes less than a trip to the host to learn how much of it is used.
    const auto copy = [&own](cudaStream_t stream) {
      own.hits.download(own.hits.host().size(), stream);
      own.tally.download(1, stream);
    };
    return context.gpu->launch(copy, {.name = launch_name("copy", batch),
                                      .after = {searched},
                                      .reads = {own.hits.device(), own.tally.device()},
                                      .writes = results(slot)});
  }

  [[nodiscard]] Findings decode(Range batch, std::size_t slot) const override {
    return decode_buffer(batch, slots_[slot].hits.host(), slots_[slot].tally.host().front());
  }

  [[nodiscard]] std::vector<Region> results(std::size_t slot) const override {
    return {slots_[slot].hits.host(), slots_[slot].tally.host()};
  }

 private:
  struct Slot {
    Mirrored<Range> parts;
    Mirrored<std::uint64_t> hits;
    Mirrored<Tally> tally;
  };

  void enqueue(const Plan& plan, Range batch, const Slot& slot, cudaStream_t stream) const {
    const kernels::search::DeviceMemory memory{tables().data(), slot.hits.device(), slot.tally.device().data()};
    if (plan.method() == Method::pruned) {
      const std::vector<Range> parts = plan.divide(batch, pruned_parts);
      std::ranges::copy(parts, slot.parts.host().begin());
      slot.parts.upload(parts.size(), stream);
      cuda::check(find_pruned(slot.parts.device().first(parts.size()), memory, stream), "a pruned search");
    } else {
      cuda::check(find_exhaustively(plan, batch, memory, stream), "an exhaustive search");
    }
  }

  std::vector<Slot> slots_;
};

class CudaFlagSearcher final : public CudaSearcher {
 public:
  CudaFlagSearcher(cuda::Device& gpu, std::size_t most_hits)
      : CudaSearcher(gpu, Version::batched, {.slots = 1, .hits = most_hits}), flags_(gpu, most_flagged_points) {}

  [[nodiscard]] std::uint64_t batch_work(const Context& /*context*/) const override { return most_flagged_points; }

  Launch search(const Context& context, const Plan& plan, const Batch& batch, std::size_t slot,
                const Dependencies& after) override {
    const auto flags = flags_.device().first(batch.points.end - batch.points.begin);
    const auto flag = [this, &plan, points = batch.points, flags](cudaStream_t stream) {
      cuda::check(flag_points(plan, points, tables().data(), flags, stream), "flagging points");
    };
    const Launch searched = context.gpu->launch(
        flag, {.name = launch_name("search", batch), .after = after, .reads = {tables()}, .writes = {flags}});
    return context.gpu->launch(
        [this, count = flags.size()](cudaStream_t stream) { flags_.download(count, stream); },
        {.name = launch_name("copy", batch), .after = {searched}, .reads = {flags}, .writes = results(slot)});
  }

  [[nodiscard]] Findings decode(Range batch, std::size_t /*slot*/) const override {
    return decode_flags(batch, flags_.host().data(), capacity().hits);
  }

  [[nodiscard]] std::vector<Region> results(std::size_t /*slot*/) const override { return {flags_.host()}; }

 private:
  Mirrored<std::uint8_t> flags_;
};

// The host decodes one slot while the GPU fills another.
void require_concurrent_access(int ordinal) {
  int has_it = 0;
  cuda::check(cudaDeviceGetAttribute(&has_it, cudaDevAttrConcurrentManagedAccess, ordinal), "asking about a GPU");
  if (has_it == 0) {
    throw Unavailable("managed needs unified memory that the host may use while a kernel runs, which GPU " +
                      std::to_string(ordinal) + " lacks");
  }
}

}  // namespace

std::unique_ptr<Searcher> make_cuda_searcher(cuda::Device& gpu, Version version, Capacity capacity) {
  if (version == Version::batched) return std::make_unique<CudaFlagSearcher>(gpu, capacity.hits);
  if (version == Version::managed) require_concurrent_access(gpu.ordinal());
  return std::make_unique<CudaBufferSearcher>(gpu, version, capacity);
}

}  // namespace weft::workloads::search
