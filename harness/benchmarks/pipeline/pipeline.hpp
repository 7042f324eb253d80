#pragma once

// Logs pass through the CPU, the GPU and the CPU again, and no thread ever waits for the GPU.
//
//   parse --> upload --> drop failures --> sort --> download --> summarise --> the next log
//
// A lane carries one log at a time, so the lanes bound the memory, and all that they do overlaps. How much there is to
// filter, or to sort, is known only once the step before has run. So the graph grows as it goes: a task adds each part.

#include "latency_log.hpp"

#include <weft/cuda.hpp>
#include <weft/weft.hpp>
#include <weft/workloads/compact_cuda.hpp>
#include <weft/workloads/sort_cuda.hpp>

#include <atomic>
#include <vector>

namespace latency {

/// The memory of one log in flight.
struct Lane {
  Lane(weft::cuda::Device& gpu, std::size_t lines)
      : host(gpu.pinned_buffer<std::uint32_t>(lines)),
        device(gpu.device_buffer<std::uint32_t>(lines)),
        kept(gpu.pinned_buffer<std::size_t>(1)) {}

  weft::cuda::PinnedBuffer<std::uint32_t> host;
  weft::cuda::DeviceBuffer<std::uint32_t> device;
  weft::cuda::PinnedBuffer<std::size_t> kept;
  std::size_t log = 0;
  std::size_t parsed = 0;
};

inline void enqueue_copy(std::span<const std::uint32_t> from, std::span<std::uint32_t> to, cudaStream_t stream) {
  weft::cuda::check(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), cudaMemcpyDefault, stream), "copying");
}

class Pipeline {
 public:
  Pipeline(weft::TaskSystem& tasks, weft::cuda::Device& gpu, std::span<const std::filesystem::path> logs)
      : tasks_(tasks), gpu_(gpu), logs_(logs), summaries_(logs.size()) {}

  /// A summary for each log. Every lane needs room for the longest. Call it once.
  std::vector<Summary> run(std::span<Lane> lanes) {
    tasks_.launch(lanes.size(), [this, lanes](std::size_t i) { read_next(lanes[i], {}); }, {.name = "start"});
    tasks_.sync();  // It covers what tasks launch too, and throws what made any of it fail.
    return summaries_;
  }

 private:
  void read_next(Lane& lane, const weft::Launch& free) {
    lane.log = next_log_++;
    if (lane.log >= logs_.size()) return;
    const auto read = [this, &lane](std::size_t) {
      thread_local std::string text;  // It stays in this core's cache, as one for each lane would not.
      lane.parsed = parse(logs_[lane.log], text, lane.host.span()).size();
    };
    const weft::Launch parsed =
        tasks_.launch(1, read, {.name = name("parse", lane), .after = {free}, .writes = {lane.host.span()}});
    then(parsed, &Pipeline::filter, lane);
  }

  void filter(Lane& lane, const weft::Launch& parsed) {
    const auto host = lane.host.span().first(lane.parsed);
    const auto device = lane.device.span().first(lane.parsed);
    const weft::Launch uploaded =
        gpu_.launch([=](cudaStream_t stream) { enqueue_copy(host, device, stream); },
                    {.name = name("upload", lane), .after = {parsed}, .reads = {host}, .writes = {device}});
    const weft::Launch filtered = weft::workloads::compact(gpu_, device, device, lane.kept.data(),
                                                           {.name = name("drop failures", lane), .after = {uploaded}});
    then(filtered, &Pipeline::sort_and_summarise, lane);
  }

  void sort_and_summarise(Lane& lane, const weft::Launch& filtered) {
    const auto host = lane.host.span().first(*lane.kept.data());
    const auto device = lane.device.span().first(host.size());
    const weft::Launch sorted =
        weft::workloads::sort(gpu_, device, device, {.name = name("sort", lane), .after = {filtered}});
    const weft::Launch downloaded =
        gpu_.launch([=](cudaStream_t stream) { enqueue_copy(device, host, stream); },
                    {.name = name("download", lane), .after = {sorted}, .reads = {device}, .writes = {host}});
    const auto summary = std::span(summaries_).subspan(lane.log, 1);
    const weft::Launch summarised = tasks_.launch(1, [=](std::size_t) { summary[0] = summarise(host); },
                                                  {.name = name("summarise", lane),
                                                   .after = {downloaded},
                                                   .priority = weft::Priority::high,
                                                   .reads = {host},
                                                   .writes = {summary}});
    then(summarised, &Pipeline::read_next, lane);
  }

  /// Once `launch` has ended, `step` makes the lane's next launches.
  void then(const weft::Launch& launch, void (Pipeline::*step)(Lane&, const weft::Launch&), Lane& lane) {
    tasks_.launch(1, [this, launch, step, &lane](std::size_t) { (this->*step)(lane, launch); },
                  {.name = "next step", .after = {launch}, .priority = weft::Priority::high});
  }

  [[nodiscard]] std::string name(const std::string& step, const Lane& lane) const {
    return step + ' ' + logs_[lane.log].filename().string();
  }

  weft::TaskSystem& tasks_;
  weft::cuda::Device& gpu_;
  std::span<const std::filesystem::path> logs_;
  std::vector<Summary> summaries_;
  std::atomic<std::size_t> next_log_ = 0;
};

}  // namespace latency
