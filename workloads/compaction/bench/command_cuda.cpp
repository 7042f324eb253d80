#include "compaction/bench/command.hpp"
#include "compaction/bench/launches.hpp"
#include "scan/bench/options.hpp"

#include <weft/kernels/scan_cuda.hpp>
#include <weft/workloads/compact_cuda.hpp>

namespace weft::workloads::compaction {

std::size_t select_on_gpu(Context& context, FileJob& job) {
  cuda::Device& gpu = *context.gpu;
  const auto from = gpu.device_buffer<std::byte>(job.input.bytes().size());
  const auto to = gpu.device_buffer<std::byte>(job.output.bytes().size());
  const kernels::Selection selection = job.between(from.data(), to.data());
  const auto places = gpu.device_buffer<std::uint64_t>(job.is_by_scan ? selection.candidates() : 0);
  const auto scratch = gpu.device_buffer<std::byte>(kernels::scan_scratch_bytes<std::uint64_t>(places.size()));
  const auto count = gpu.pinned_buffer<std::size_t>(1);
  const std::string name = name_of(selection);

  launch_and_sync(context.tasks, [&] {
    const Launch uploaded = gpu.upload(job.input.bytes(), from.span(), {.name = name + " upload"});
    if (job.is_by_scan) {
      const Launch cleared =
          gpu.launch([&](cudaStream_t stream) { kernels::prepare_scan_scratch(scratch.span(), stream); },
                     {.name = name + " clear", .after = {uploaded}, .writes = {scratch.span()}});
      context.tasks.wait(
          launch_steps(gpu, selection, places.span(), count.data(), scratch.span(), scan::default_block_size, cleared));
    } else {
      context.tasks.wait(detail::launch_selection(gpu, selection, count.data(), {.after = {uploaded}},
                                                  std::source_location::current()));
    }
    const std::size_t bytes = *count.data() * selection.output_width();
    gpu.download(to.span().first(bytes), job.output.bytes().first(bytes), {.name = name + " download"});
  });
  return *count.data();
}

}  // namespace weft::workloads::compaction
