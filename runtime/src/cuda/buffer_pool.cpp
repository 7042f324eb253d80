#include "cuda/buffer_pool.hpp"

#include "cuda/cuda_scope.hpp"

#include <weft/cuda/error.hpp>

#include <algorithm>
#include <bit>
#include <string>

namespace weft::detail {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// What may stay shelved when a new block is needed.
constexpr std::size_t shelf_limit(Memory memory) { return (memory == Memory::device ? 1024 : 128) * mebibyte; }

/// Eight sizes to each doubling, so that near sizes share blocks and at most an eighth is wasted.
std::size_t capacity_for(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(512, std::bit_floor(bytes) / 8);
  return (bytes + step - 1) / step * step;
}

cudaError_t allocate_block(Memory memory, std::size_t bytes, void*& block) {
  const cudaError_t code =
      memory == Memory::device ? cudaMalloc(&block, bytes) : cudaHostAlloc(&block, bytes, cudaHostAllocPortable);
  if (code != cudaSuccess) cudaGetLastError();  // Reported here, so it must not linger.
  return code;
}

}  // namespace

void ReturnToPool::operator()(void* block) const noexcept { pool->shelve(memory, capacity, block); }

std::shared_ptr<BufferPool> BufferPool::of(int ordinal) {
  static std::mutex mutex;
  static auto& pools = *new std::map<int, std::weak_ptr<BufferPool>>;  // Never destroyed: static destructors may ask.
  const std::scoped_lock lock(mutex);
  std::shared_ptr<BufferPool> pool = pools[ordinal].lock();
  if (!pool) pools[ordinal] = pool = std::make_shared<BufferPool>(ordinal);
  return pool;
}

BufferPool::~BufferPool() {
  const CudaScope scope(ordinal_);
  trim(Memory::device, 0);
  trim(Memory::pinned, 0);
}

PooledBlock BufferPool::allocate(Memory memory, std::size_t bytes) {
  if (bytes == 0) return {};
  const std::size_t capacity = capacity_for(bytes);
  ReturnToPool deleter{shared_from_this(), memory, capacity};
  {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = shelf(memory).blocks.extract(capacity)) {
      shelf(memory).bytes -= capacity;
      return {entry.mapped(), std::move(deleter)};
    }
  }
  const CudaScope scope(ordinal_);
  trim(memory, shelf_limit(memory));
  void* block = nullptr;
  cudaError_t code = allocate_block(memory, capacity, block);
  if (code == cudaErrorMemoryAllocation) {
    trim(memory, 0);
    code = allocate_block(memory, deleter.capacity = bytes, block);
  }
  cuda::check(code, "cannot allocate " + std::to_string(bytes) + " bytes of " +
                        (memory == Memory::device ? "device" : "pinned host") + " memory");
  return {block, std::move(deleter)};
}

void BufferPool::shelve(Memory memory, std::size_t capacity, void* block) {
  const std::scoped_lock lock(mutex_);
  shelf(memory).blocks.emplace(capacity, block);
  shelf(memory).bytes += capacity;
}

void BufferPool::trim(Memory memory, std::size_t keep) noexcept {
  for (Shelf& from = shelf(memory);;) {
    std::unique_lock lock(mutex_);
    if (from.bytes <= keep) return;
    const auto largest = from.blocks.extract(std::prev(from.blocks.end()));
    from.bytes -= largest.key();
    lock.unlock();
    if (memory == Memory::device) {
      cudaFree(largest.mapped());
    } else {
      cudaFreeHost(largest.mapped());
    }
  }
}

}  // namespace weft::detail
