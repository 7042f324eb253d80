#include "benchmarks/pipeline/blocking_streams.hpp"

#include <weft/kernels/compact_cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>
#include <weft/kernels/sort_cuda.hpp>

#include <stdexcept>

namespace weft::workloads::pipeline {
namespace {

kernels::DeviceSortPlan plan_in_place(std::span<std::uint32_t> keys, int ordinal) {
  return kernels::plan_device_sort({.keys = keys, .sorted_keys = keys}, ordinal);
}

}  // namespace

BlockingStreams::Desk::Desk(cuda::Device& gpu, latency::Lane& lane)
    : lane_(lane),
      ordinal_(gpu.ordinal()),
      filter_scratch_(gpu.device_buffer<std::byte>(kernels::select_scratch_bytes(lane.device.span().size_bytes()))),
      sort_scratch_(gpu.device_buffer<std::byte>(plan_in_place(lane.device.span(), ordinal_).scratch_bytes)) {
  cudaEvent_t event = nullptr;
  cuda::check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming), "making an event");
  event_.reset(event);
  kernels::prepare_scan_scratch(filter_scratch_.span(), stream_.get());
  wait(Waiting::spinning);
}

latency::Summary BlockingStreams::Desk::process(const std::filesystem::path& log, Waiting waiting) {
  const auto parsed = latency::parse(log, text_, lane_.host.span());
  const auto all = lane_.device.span().first(parsed.size());
  latency::enqueue_copy(parsed, all, stream_.get());
  kernels::select(kernels::Selection::non_zeros(all, all), lane_.kept.data(), filter_scratch_.span(), stream_.get());
  wait(waiting);

  const auto kept = all.first(*lane_.kept.data());
  const kernels::DeviceSortPlan plan = plan_in_place(kept, ordinal_);
  if (plan.scratch_bytes > sort_scratch_.size()) throw std::logic_error("a shorter sort needs more scratch");
  for (const auto& step : plan.steps) step.enqueue(sort_scratch_.data(), stream_.get());
  latency::enqueue_copy(kept, parsed, stream_.get());
  wait(waiting);
  return latency::summarise(parsed.first(kept.size()));
}

void BlockingStreams::Desk::wait(Waiting waiting) const {
  cuda::check(cudaGetLastError(), "launching a kernel");
  if (waiting == Waiting::spinning) {
    stream_.synchronize();
  } else {
    cuda::check(cudaEventRecord(event_.get(), stream_.get()), "recording an event");
    cuda::check(cudaEventSynchronize(event_.get()), "waiting for an event");
  }
}

BlockingStreams::BlockingStreams(cuda::Device& gpu, std::span<latency::Lane> lanes) {
  for (latency::Lane& lane : lanes) free_desks_.push_back(&desks_.emplace_back(gpu, lane));
}

std::shared_ptr<BlockingStreams::Desk> BlockingStreams::borrow_desk() {
  const auto give_back = [this](Desk* desk) {
    const std::scoped_lock lock(mutex_);
    free_desks_.push_back(desk);
  };
  std::unique_lock lock(mutex_);
  Desk* const desk = free_desks_.back();
  free_desks_.pop_back();
  lock.unlock();
  return {desk, give_back};
}

void BlockingStreams::run(const CpuPeer& peer, Waiting waiting, std::span<const std::filesystem::path> logs,
                          std::span<latency::Summary> summaries) {
  peer.for_ranges(logs.size(), [&](std::size_t begin, std::size_t end) {
    const std::shared_ptr<Desk> desk = borrow_desk();
    for (std::size_t i = begin; i < end; ++i) summaries[i] = desk->process(logs[i], waiting);
  });
}

}  // namespace weft::workloads::pipeline
