#pragma once

#include <weft/detail/pooled_block.hpp>

#include <array>
#include <map>
#include <memory>
#include <mutex>

namespace weft::detail {

/// Device and pinned memory of one GPU, shared by all its Devices and kept while any Device or buffer is.
///
/// Freeing CUDA memory waits for the whole device, so a returned block is only shelved. Blocks are freed when an
/// allocation finds none that fits, since that caller is about to wait for the driver anyway.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  [[nodiscard]] static std::shared_ptr<BufferPool> of(int ordinal);

  explicit BufferPool(int ordinal) noexcept : ordinal_(ordinal) {}
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool();

  [[nodiscard]] PooledBlock allocate(Memory memory, std::size_t bytes);
  void shelve(Memory memory, std::size_t capacity, void* block);

 private:
  struct Shelf {
    std::multimap<std::size_t, void*> blocks;
    std::size_t bytes = 0;
  };

  [[nodiscard]] Shelf& shelf(Memory memory) noexcept { return shelves_[static_cast<std::size_t>(memory)]; }
  void trim(Memory memory, std::size_t keep) noexcept;

  int ordinal_;
  std::mutex mutex_;
  std::array<Shelf, 2> shelves_;
};

}  // namespace weft::detail
