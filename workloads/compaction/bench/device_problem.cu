#include "compaction/bench/device_problem.hpp"

#include "scan/bench/device_parts.cuh"

namespace weft::workloads::compaction {
namespace {

using scan::check_blocks;
using scan::check_threads;
using scan::fill_blocks;
using scan::fill_threads;
using scan::part_start;
using scan::thread_index;

__global__ void fill_input(Problem problem, Element* input) {
  for (std::size_t i = thread_index(); i < problem.size; i += fill_blocks * fill_threads) input[i] = problem.element(i);
}

__global__ void count_parts(Problem problem, CheckedPart* parts) {
  const std::size_t part = thread_index();
  parts[part].count = problem.count(part_start(part, problem.size), part_start(part + 1, problem.size));
}

__global__ void check_parts(Problem problem, const Element* output, CheckedPart* parts) {
  const std::size_t part = thread_index();
  const std::size_t begin = part_start(part, problem.size);
  const std::size_t end = part_start(part + 1, problem.size);
  std::size_t before = 0;
  for (std::size_t earlier = 0; begin < end && earlier < part; ++earlier) before += parts[earlier].count;
  parts[part].first_wrong = problem.first_mismatch(output, begin, end, before);
}

}  // namespace

void fill_on_device(const Problem& problem, Element* input, cudaStream_t stream) {
  fill_input<<<fill_blocks, fill_threads, 0, stream>>>(problem, input);
}

void check_on_device(const Problem& problem, const Element* output, std::span<CheckedPart> parts, cudaStream_t stream) {
  count_parts<<<check_blocks, check_threads, 0, stream>>>(problem, parts.data());
  check_parts<<<check_blocks, check_threads, 0, stream>>>(problem, output, parts.data());
}

}  // namespace weft::workloads::compaction
