#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace weft::detail {

class BufferPool;

enum class Memory : std::uint8_t { device, pinned };

/// Hands a block back to the pool it came from, which it keeps alive until then.
struct ReturnToPool {
  std::shared_ptr<BufferPool> pool;
  Memory memory = Memory::device;
  std::size_t capacity = 0;

  void operator()(void* block) const noexcept;
};

using PooledBlock = std::unique_ptr<void, ReturnToPool>;

}  // namespace weft::detail
