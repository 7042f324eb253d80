// One lock covers making a name and listing it, so `remove_drafts` misses none. A signal handler may take that lock:
// whoever holds it has blocked signals, and so is another thread, and calls nothing that needs a lock of its own.

#include "files/draft_name.hpp"

#include "files/paths.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

namespace weft::workloads {
namespace {

constinit std::atomic<unsigned> drafts_named{0};
constinit std::atomic_flag are_drafts_locked;
constinit DraftName* first_draft = nullptr;

/// Returns the signals that were blocked before.
sigset_t lock_drafts() noexcept {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  while (are_drafts_locked.test_and_set()) std::this_thread::yield();
  return before;
}

void unlock_drafts(const sigset_t& blocked) noexcept {
  are_drafts_locked.clear();
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
}

void remove_drafts_and_end(int signal) {
  remove_drafts();
  std::signal(signal, SIG_DFL);
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, signal);
  std::raise(signal);
  pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
  _exit(128 + signal);  // The first process of a container outlives a signal's default action.
}

}  // namespace

DraftName::DraftName(const std::filesystem::path& target)
    : path_(folder_of(target) /
            (".weft-" + std::to_string(getpid()) + "-" + std::to_string(drafts_named++) + ".part")) {}

DraftName::~DraftName() {
  const sigset_t blocked = lock_drafts();
  DraftName** place = &first_draft;
  while (*place != nullptr && *place != this) place = &(*place)->next_;
  if (*place == this) {
    unlink(path_.c_str());
    *place = next_;
  }
  unlock_drafts(blocked);
}

template <class Make>
int DraftName::make_and_list(Make make) {
  const sigset_t blocked = lock_drafts();
  const int result = make();
  if (result >= 0) {
    next_ = first_draft;
    first_draft = this;
  }
  unlock_drafts(blocked);
  return result;
}

int DraftName::create() {
  return make_and_list([&] { return open(path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE); });
}

int DraftName::adopt(const std::string& link) {
  return make_and_list([&] { return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW); });
}

int DraftName::rename_to(const std::string& target) const {
  const sigset_t blocked = lock_drafts();
  const int result = std::rename(path_.c_str(), target.c_str());
  unlock_drafts(blocked);
  return result;
}

void remove_drafts() noexcept {
  lock_drafts();
  for (const DraftName* draft = first_draft; draft != nullptr; draft = draft->next_) unlink(draft->path_.c_str());
}

void remove_drafts_on_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = remove_drafts_and_end;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace weft::workloads
