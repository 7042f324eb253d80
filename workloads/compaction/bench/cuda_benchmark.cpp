#include "compaction/bench/command.hpp"
#include "compaction/bench/device_problem.hpp"
#include "compaction/bench/launches.hpp"
#include "compaction/bench/library_select.hpp"
#include "scan/bench/library_scan.hpp"
#include "scan/bench/options.hpp"
#include "support/device_fixture.hpp"

#include <weft/kernels/compact_cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>

namespace weft::workloads::compaction {
namespace {

Parts on_gpu(DeviceFixture& fixture, Rule rule) {
  const bool is_by_scan = goes_by_scan(fixture.wanted.algorithm);
  const Problem problem = problem_of(fixture.wanted, rule);
  const unsigned block_size = scan::block_size_of(fixture.wanted.arguments);
  const auto input = fixture.device_array<Element>(problem.size);
  const auto output = fixture.device_output<Element>(problem.size);
  const kernels::Selection selection = selection_of(rule, input, output);
  const auto places = fixture.device_array<std::uint64_t>(is_by_scan ? selection.candidates() : 0);
  const auto count = fixture.device_output<std::size_t>(1);
  std::size_t* const thrust_count = fixture.output<std::size_t>(1).data();  // Thrust leaves it on the host.
  const auto scratch =
      fixture.device_array<std::byte>(is_by_scan ? kernels::scan_scratch_bytes<std::uint64_t>(places.size())
                                                 : kernels::select_scratch_bytes(selection.input().size()));
  const auto parts = fixture.device_array<CheckedPart>(checked_parts);
  auto* const timer = fixture.make<DeviceTimer>();
  run_on_device(fixture.context, {.name = "fill", .writes = {input, scratch}}, [&](cudaStream_t stream) {
    fill_on_device(problem, input.data(), stream);
    kernels::prepare_scan_scratch(scratch, stream);
  });

  const auto launches = [=](Context& context, const Launch& start) {
    if (is_by_scan) return launch_steps(*context.gpu, selection, places, count.data(), scratch, block_size, start);
    return context.gpu->launch(
        [&](cudaStream_t stream) { kernels::select(selection, count.data(), scratch, stream); },
        {.name = name_of(selection), .after = {start}, .reads = {input}, .writes = {output, count, scratch}});
  };
  const auto check = [=, reference = fixture.last_reference()](Context& context) {
    run_on_device(context, {.name = name_of(selection) + " check", .reads = {output}, .writes = {parts}},
                  [&](cudaStream_t stream) { check_on_device(problem, output.data(), parts, stream); });
    const std::size_t found = *reference == scan::thrust_name() ? *thrust_count : fetched(context, count).front();
    return fault_in(found, fetched(context, parts));
  };

  std::vector<Reference> references;
  if (problem.size <= scan::cub_most_elements) {
    const auto cub = std::bind_front(cub_select, problem, input.data(), output.data(), count.data());
    const auto room = fixture.device_array<std::byte>(cub(std::span<std::byte>(), nullptr));
    references.push_back(timer->reference(scan::cub_name(), std::bind_front(cub, room)));
  }
  references.push_back(timer->reference(scan::thrust_name(), [=](cudaStream_t stream) {
    *thrust_count = thrust_select(problem, input.data(), output.data(), stream);
  }));
  const Work work = work_of(problem);
  return {.run = timer->run(launches),
          .check = check,
          .references = references,
          .limits = {timer->copy_limit(std::as_bytes(input).first(static_cast<std::size_t>(work.bytes / 2)),
                                       output.data())},
          .work = work};
}

}  // namespace

void add_cuda_to(Registry& registry) {
  for (const auto& [rule, name] : {std::pair(Rule::non_zeros, "compact"), {Rule::repeats, "repeats"}}) {
    registry.test(name).cuda.make = maker(on_gpu, rule);
    registry.command(name).cuda = command_running(rule, select_on_gpu);
  }
}

}  // namespace weft::workloads::compaction
