#include "platform/stack.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <utility>

// Null unless the program runs under AddressSanitizer, which must be told of each switch.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void** saved, const void* bottom, std::size_t size);
extern "C" [[gnu::weak]] void __sanitizer_finish_switch_fiber(void* saved, const void** bottom, std::size_t* size);
// NOLINTEND(readability-identifier-naming)

namespace weft::detail {
namespace {

/// So that half of it is as much as a thread has by default.
constexpr std::size_t new_stack_size = std::size_t{16} << 20;

struct Stack {
  void* bottom = nullptr;
  std::size_t size = 0;
};

struct StackCall {
  void (*call)(void*) noexcept;
  void* argument;
};

constinit thread_local Stack current_stack;
constinit thread_local StackCall stack_call{};

void run_stack_call() noexcept {
  const void* bottom = nullptr;
  std::size_t size = 0;
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(nullptr, &bottom, &size);
  stack_call.call(stack_call.argument);
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(nullptr, bottom, size);
}

void switch_to(Stack stack) noexcept {
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = stack.bottom, .ss_flags = 0, .ss_size = stack.size};
  callee.uc_link = &caller;
  makecontext(&callee, &run_stack_call, 0);
  void* saved = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(&saved, stack.bottom, stack.size);
  swapcontext(&caller, &callee);
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(saved, nullptr, nullptr);
}

}  // namespace

bool stack_is_low() noexcept {
  if (pthread_attr_t own; current_stack.size == 0 && pthread_getattr_np(pthread_self(), &own) == 0) {
    pthread_attr_getstack(&own, &current_stack.bottom, &current_stack.size);
    pthread_attr_destroy(&own);
  }
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  return here - reinterpret_cast<std::uintptr_t>(current_stack.bottom) < current_stack.size / 2;
}

bool call_on_new_stack(void (*call)(void*) noexcept, void* argument) noexcept {
  void* memory = mmap(nullptr, new_stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return false;
  mprotect(memory, static_cast<std::size_t>(getpagesize()), PROT_NONE);
  stack_call = {call, argument};
  const Stack outer = std::exchange(current_stack, {memory, new_stack_size});
  switch_to(current_stack);
  current_stack = outer;
  munmap(memory, new_stack_size);
  return true;
}

}  // namespace weft::detail
