#include "runtime/counted_resources.hpp"

#include "runtime/stand_in_gpu.hpp"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <new>

using namespace weft::testing;

namespace {

bool is_refused() {
  if (StandInGpu::is_inside || is_spared) return false;
  const std::ptrdiff_t left = allocations_allowed.fetch_sub(1, std::memory_order_relaxed);
  return left == 0 || (left < 0 && refuses_all_after);
}

void* counted(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  if (!StandInGpu::is_inside) allocations.fetch_add(1, std::memory_order_relaxed);
  bytes_held.fetch_add(static_cast<std::ptrdiff_t>(malloc_usable_size(block)), std::memory_order_relaxed);
  return block;
}

void uncounted(void* block) {
  bytes_held.fetch_sub(static_cast<std::ptrdiff_t>(malloc_usable_size(block)), std::memory_order_relaxed);
  std::free(block);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* operator new(std::size_t size) {
  return counted(is_refused() ? nullptr : std::malloc(std::max<std::size_t>(size, 1)));
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted(is_refused() ? nullptr
                              : memalign(static_cast<std::size_t>(alignment), std::max<std::size_t>(size, 1)));
}
void operator delete(void* block) noexcept { uncounted(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { uncounted(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { uncounted(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept { uncounted(block); }

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                              void* argument) noexcept {
  static const auto real = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return threads_allowed.fetch_sub(1) > 0 ? real(thread, attributes, start, argument) : EAGAIN;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
