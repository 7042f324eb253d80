#include "diagnosis/alarm.hpp"

#include <cerrno>
#include <csignal>
#include <mutex>

namespace weft::detail {
namespace {

constinit std::atomic<Alarm*> alarms{nullptr};
struct sigaction earlier_action;

void on_signal(int number, siginfo_t* details, void* context) {
  const int interrupted_errno = errno;
  for (Alarm* alarm = alarms.load(); alarm != nullptr; alarm = alarm->next) {
    if (!alarm->hears_signal.load()) continue;
    alarm->was_signalled.store(true);
    alarm->parker.unpark();
  }
  errno = interrupted_errno;
  if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) return;
  if ((earlier_action.sa_flags & SA_SIGINFO) != 0) return earlier_action.sa_sigaction(number, details, context);
  earlier_action.sa_handler(number);
}

void install_handler() {
  struct sigaction action{};
  action.sa_sigaction = &on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGUSR1, nullptr, &earlier_action);
  sigaction(SIGUSR1, &action, nullptr);
}

}  // namespace

Alarm::Lease Alarm::lease(bool hears_signal) {
  static constinit std::once_flag installed;
  if (hears_signal) std::call_once(installed, &install_handler);
  Alarm* alarm = alarms.load();
  while (alarm != nullptr && alarm->is_leased.exchange(true)) alarm = alarm->next;
  if (alarm == nullptr) {
    alarm = new Alarm;
    alarm->next = alarms.load();
    while (!alarms.compare_exchange_weak(alarm->next, alarm)) {
    }
  }
  alarm->was_signalled.store(false);
  alarm->hears_signal.store(hears_signal);
  return Lease(alarm);
}

void Alarm::GiveBack::operator()(Alarm* alarm) const noexcept {
  alarm->hears_signal.store(false);
  alarm->is_leased.store(false);
}

}  // namespace weft::detail
