#include "interface/registry.hpp"
#include "search/bench/command.hpp"
#include "search/bench/search_benchmark.hpp"
#include "search/bench/thrust_search.hpp"
#include "support/device_fixture.hpp"
#include "support/ranks.hpp"

#include <weft/cuda.hpp>

#include <deque>

namespace weft::workloads::search {
namespace {

constexpr std::uint64_t reference_points = 1U << 29U;
constexpr std::size_t reference_hits = 1U << 16U;  // Several times what a whole instance has.
// Thrust keeps at most 16 bytes for each of its tiles, which have at least 128 points.
constexpr std::size_t reference_scratch = reference_points / 8 + (1U << 20U);

Parts on_gpu(DeviceFixture& fixture, Instance (*instance)()) {
  const Row row(fixture, instance());
  Parts parts = row.parts(fixture, make_cuda_searcher(fixture.gpu, version_named(fixture.wanted.algorithm)));
  const auto* const stream = fixture.make<ReferenceStream>();
  Problem* const problem = fixture.device_array<Problem>(1).data();
  const auto room = fixture.device_array<std::uint64_t>(reference_hits);
  const auto scratch = fixture.device_array<char>(reference_scratch);
  enqueue_copy(std::as_bytes(std::span(&row.instance->problem, 1)), problem, stream->get());
  stream->synchronize();
  parts.references = {row.reference("naive search by Thrust", reference_points, [=](Range range) {
    std::vector<std::uint64_t> hits(find_with_thrust(problem, range, room.data(), scratch, stream->get()));
    if (hits.empty()) return hits;
    enqueue_copy(std::as_bytes(room.first(hits.size())), hits.data(), stream->get());
    stream->synchronize();
    return hits;
  })};
  return parts;
}

std::vector<int> chosen_gpus(const Arguments& arguments) {
  if (arguments.has("--devices")) return parse_devices(arguments.text("--devices"), cuda::device_count());
  return {gpu_of_rank(cuda::device_count())};
}

bool run_on_gpus(const Arguments& arguments, Context& context, std::ostream& out) {
  std::deque<cuda::Device> gpus;
  run_command(arguments, context, out, [&](Version version, Capacity capacity) {
    std::vector<Worker> workers;
    for (const int ordinal : chosen_gpus(arguments)) {
      cuda::Device& gpu = gpus.emplace_back(context.tasks, ordinal);
      workers.push_back({{context.tasks, &gpu}, make_cuda_searcher(gpu, version, capacity)});
    }
    return workers;
  });
  return true;
}

}  // namespace

void add_cuda_to(Registry& registry) {
  registry.test("search").cuda.make = maker(on_gpu, built_in_instance);
  registry.test("search_dense").cuda.make = maker(on_gpu, dense_instance);
  registry.test("search_exhaustive").cuda.make = maker(on_gpu, built_in_instance);
  registry.command("search").cuda = run_on_gpus;
}

}  // namespace weft::workloads::search
