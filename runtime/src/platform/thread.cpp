#include "platform/thread.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <memory>
#include <system_error>

namespace weft::detail {
namespace {

constexpr std::size_t usual_stack_size = std::size_t{8} << 20;
/// With no limit, the C library would give a thread 2 MiB.
constexpr std::size_t unlimited_stack_size = std::size_t{256} << 20;

struct ThreadStart {
  std::string name;
  std::function<void()> work;
};

void* run_thread(void* argument) noexcept {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart*>(argument));
  pthread_setname_np(pthread_self(), start->name.c_str());
  start->work();
  return nullptr;
}

}  // namespace

ThreadTraits ThreadTraits::like_this_thread(std::size_t stack_size) noexcept {
  ThreadTraits traits{stack_size, {}};
  pthread_sigmask(SIG_SETMASK, nullptr, &traits.blocked);
  return traits;
}

ThreadTraits ThreadTraits::of_service() noexcept {
  ThreadTraits traits{usual_stack_size, {}};
  sigfillset(&traits.blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&traits.blocked, fault);
  return traits;
}

std::size_t default_stack_size() noexcept {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? unlimited_stack_size
                                         : std::max<std::size_t>(limit.rlim_cur, usual_stack_size);
}

Thread::Thread(const ThreadTraits& traits, std::string name, std::function<void()> work) {
  auto start = std::make_unique<ThreadStart>(ThreadStart{std::move(name), std::move(work)});
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_t id{};
  int error = pthread_attr_setstacksize(&attributes, traits.stack_size);
  if (error == 0) error = pthread_attr_setsigmask_np(&attributes, &traits.blocked);
  if (error == 0) error = pthread_create(&id, &attributes, &run_thread, start.get());
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());
  std::ignore = start.release();
  id_ = id;
}

}  // namespace weft::detail
