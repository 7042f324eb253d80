#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>

namespace weft::workloads {

/// Uninitialised memory for a call's launches to share. Throws `std::bad_alloc`.
[[nodiscard]] inline std::shared_ptr<std::byte> host_scratch(std::size_t bytes) {
  // A sort's scatter touches hundreds of small pages at a time, and faulting them in takes longer than a pass.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool is_huge = bytes >= 2 * huge_page;
  const std::align_val_t alignment{is_huge ? huge_page : 64};
  std::shared_ptr<std::byte> scratch(static_cast<std::byte*>(operator new(bytes, alignment)),
                                     [alignment](std::byte* memory) { operator delete(memory, alignment); });
  if (is_huge) madvise(scratch.get(), bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return scratch;
}

}  // namespace weft::workloads
