// Copies between pageable memory and the device. The driver stages such copies on one thread, at a tenth of the link's
// speed. Here each chunk is a CPU launch and a GPU launch, and a small ring of pinned slots keeps both sides busy.

#include <weft/cuda/detail/pinned_ring.hpp>
#include <weft/cuda/device.hpp>

#include "execution/building.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

namespace weft::cuda {
namespace {

constexpr std::size_t chunk_bytes = detail::tuning::staged_chunk_bytes;
constexpr std::size_t task_bytes = detail::tuning::staged_task_bytes;
constexpr std::size_t slots = detail::tuning::staged_slots;

class StagedCopy {
 public:
  StagedCopy(Device& gpu, detail::Core& core, std::span<const std::byte> from, std::span<std::byte> to,
             const LaunchOptions& options, std::source_location where)
      : gpu_(gpu),
        core_(core),
        from_(from),
        to_(to),
        options_(options),
        where_(where),
        ring_(gpu, {slots, chunk_bytes, task_bytes}, from.size()) {}

  Launch upload() {
    detail::Gate gate = make_gate(options_.after);
    const Launch& start = gate.launch();
    std::array<Launch, slots> slot_free;
    Launch sent = start;
    for (std::size_t chunk = 0; chunk < ring_.chunks(); ++chunk) {
      const Launch staged = on_host(ring_.slot(chunk), ring_.part(from_, chunk), {start, slot_free[chunk % slots]});
      slot_free[chunk % slots] = sent = on_device(ring_.part(to_, chunk), ring_.slot(chunk), {staged, sent});
    }
    gate.open();
    return sent;
  }

  Launch download() {
    if (ring_.chunks() == 0) return join(options_.after);
    std::array<Launch, slots> slot_free;
    // The first copy follows its GPU predecessors on the device, so they are not the gate's.
    detail::Gate gate = make_gate({});
    Dependencies before_first = options_.after;
    before_first.push_back(gate.launch());
    Launch fetched;
    for (std::size_t chunk = 0; chunk < ring_.chunks(); ++chunk) {
      fetched = on_device(ring_.slot(chunk), ring_.part(from_, chunk),
                          chunk == 0 ? before_first : Dependencies{fetched, slot_free[chunk % slots]});
      slot_free[chunk % slots] = on_host(ring_.part(to_, chunk), ring_.slot(chunk), {fetched});
    }
    Launch copied = join(std::span(slot_free));
    gate.open();
    return copied;
  }

 private:
  Launch add(std::size_t count, detail::Closure closure, const Dependencies& after, Region to, Region from) {
    return detail::add_launch(core_.lane(), {.count = count,
                                             .closure = closure,
                                             .name = options_.name,
                                             .priority = options_.priority,
                                             .where = where_,
                                             .after = after,
                                             .reads = {&from, 1},
                                             .writes = {&to, 1}});
  }

  detail::Gate make_gate(const Dependencies& after) {
    return {core_.lane(), {.name = options_.name, .priority = options_.priority, .where = where_, .after = after}};
  }

  Launch join(const Dependencies& after) { return add(0, {}, after, to_, from_); }

  Launch on_host(std::span<std::byte> to, std::span<const std::byte> from, const Dependencies& after) {
    auto task = [to, from, ring = ring_](std::size_t index) {
      const std::size_t first = index * task_bytes;
      std::memcpy(&to[first], &from[first], std::min(task_bytes, from.size() - first));
    };
    return add(ring_.tasks_for(from.size()), detail::stored<decltype(task)>(task), after, to, from);
  }

  Launch on_device(std::span<std::byte> to, std::span<const std::byte> from, Dependencies after) {
    return gpu_.launch(ring_.transfer(from, to),
                       {.name = options_.name,
                        .after = std::move(after),
                        .priority = options_.priority,
                        .reads = {from},
                        .writes = {to}},
                       where_);
  }

  Device& gpu_;
  detail::Core& core_;
  std::span<const std::byte> from_;
  std::span<std::byte> to_;
  const LaunchOptions& options_;
  std::source_location where_;
  detail::PinnedRing ring_;  ///< Every launch keeps it.
};

Launch copy(Device& gpu, detail::Core& core, std::span<const std::byte> from, std::span<std::byte> to,
            const LaunchOptions& options, std::source_location where, Launch (StagedCopy::*direction)()) {
  const Region read = from;
  const Region written = to;
  const auto make = [&](const LaunchOptions& final) {
    if (from.size() != to.size()) {
      throw std::invalid_argument("cannot copy " + std::to_string(from.size()) + " bytes into a span of " +
                                  std::to_string(to.size()));
    }
    return (StagedCopy(gpu, core, from, to, final, where).*direction)();
  };
  return detail::as_one(core, options, {{&read, 1}, {&written, 1}}, where, std::cref(make));
}

}  // namespace

Launch Device::upload_bytes(std::span<const std::byte> host, std::span<std::byte> device, const LaunchOptions& options,
                            std::source_location where) {
  return copy(*this, *core_, host, device, options, where, &StagedCopy::upload);
}

Launch Device::download_bytes(std::span<const std::byte> device, std::span<std::byte> host,
                              const LaunchOptions& options, std::source_location where) {
  return copy(*this, *core_, device, host, options, where, &StagedCopy::download);
}

}  // namespace weft::cuda
