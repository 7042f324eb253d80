#include "diagnosis/findings.hpp"
#include "platform/spinning.hpp"
#include "platform/text.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <set>
#include <sstream>
#include <system_error>

namespace weft::detail {
namespace {

namespace fs = std::filesystem;

/// Graphviz takes minutes over a few thousand.
constexpr std::size_t most_drawn = 1000;
constexpr std::size_t longest_path_drawn = 200;
/// How long the report waits for a pipe to take the whole graph.
constexpr std::chrono::seconds pipe_patience{1};

constexpr std::array standing_names{"waiting",        "not set",       "ready",     "running",
                                    "needs a stream", "on the device", "in transit"};

/// A label shows `&amp;` as an ampersand, so a name's own need spelling so.
std::string label_text(const std::string& text) {
  std::string result;
  for (const char letter : text) result += letter == '&' ? "&amp;" : std::string(1, letter);
  return in_quotes(result);
}

void write_dot(std::ostream& out, const Findings& findings) {
  const Snapshot& snapshot = findings.snapshot;
  const Blockers& blockers = findings.blockers;
  const Blocker none{nowhere};
  const Blocker& root = !blockers.roots.empty() ? blockers.roots.front()
                        : blockers.unserved     ? *blockers.unserved
                                                : none;

  std::map<Place, Place> next_on_path;
  for (std::size_t step = 0; step < std::min(root.path.size(), longest_path_drawn); ++step) {
    next_on_path[root.path[step]] = step + 1 < root.path.size() ? root.path[step + 1] : nowhere;
  }
  std::set<Place> drawn;
  for (const auto& [place, next] : next_on_path) drawn.insert(place);
  for (const Blocker& other : blockers.roots) drawn.insert(other.place);
  for (std::size_t i = 0; i < root.behind.size() && drawn.size() < most_drawn; ++i) drawn.insert(root.behind[i]);
  for (Place place = 0; place < snapshot.launches.size() && drawn.size() < most_drawn; ++place) drawn.insert(place);

  constexpr const char* marked = " color=red penwidth=2";
  out << "digraph pending {\n  label=\"" << drawn.size() << " of " << snapshot.launches.size()
      << " pending launches; the blocking path is red\"\n  node [shape=box]\n";
  for (const Place place : drawn) {
    const char* standing = standing_names.at(static_cast<std::size_t>(snapshot.launches[place].standing));
    const auto step = next_on_path.find(place);
    out << "  n" << place << " [label=" << label_text(snapshot.label(place) + ": " + standing)
        << (step != next_on_path.end() ? marked : "") << "]\n";
    for (const Place next : snapshot.needed_by.of(place)) {
      if (!drawn.contains(next)) continue;
      out << "  n" << place << " -> n" << next;
      if (step != next_on_path.end() && step->second == next) out << " [" << marked + 1 << "]";
      out << "\n";
    }
  }
  out << "}\n";
}

/// While it lives, a write by this thread to a pipe whose reader has left fails, and does not end the process.
class PipeSignalMute {
 public:
  PipeSignalMute() noexcept {
    sigemptyset(&pipe_signal_);
    sigaddset(&pipe_signal_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal_, &usual_);
    sigset_t pending{};
    sigpending(&pending);
    was_pending_ = sigismember(&pending, SIGPIPE) == 1;
  }
  PipeSignalMute(const PipeSignalMute&) = delete;
  PipeSignalMute& operator=(const PipeSignalMute&) = delete;
  ~PipeSignalMute() {
    const timespec at_once{};
    if (!was_pending_) sigtimedwait(&pipe_signal_, nullptr, &at_once);
    pthread_sigmask(SIG_SETMASK, &usual_, nullptr);
  }

 private:
  sigset_t pipe_signal_{};
  sigset_t usual_{};
  bool was_pending_ = false;  ///< Then it is the program's own.
};

/// Returns 0 or an `errno`, which is EPIPE for a pipe whose reader has left or is too slow.
int write_while_read(int file, std::string_view text) {
  const PipeSignalMute mute;
  const auto deadline = Clock::now() + pipe_patience;
  while (!text.empty()) {
    if (const ssize_t written = write(file, text.data(), text.size()); written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
      if (left <= 0) return EPIPE;
      pollfd room{.fd = file, .events = POLLOUT, .revents = 0};
      poll(&room, 1, static_cast<int>(left));
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

/// The report comes after this, so it must not block on a pipe. One with no reader gives EPIPE too.
std::error_code save_without_blocking(const std::string& path, std::string_view text) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
  int error = file < 0 ? errno : write_while_read(file, text);
  if (file >= 0 && close(file) != 0 && error == 0) error = errno;
  if (std::error_code ignored; error == ENXIO && fs::is_fifo(path, ignored)) error = EPIPE;
  return {error, std::generic_category()};
}

}  // namespace

void write_graph_file(const Findings& findings, const std::string& path) {
  static constinit std::atomic<unsigned> drafts{0};
  std::error_code error;
  // A link, a pipe or a device is written through: renaming would replace it.
  const fs::file_status status = fs::symlink_status(path, error);
  const bool in_place = fs::exists(status) && !fs::is_regular_file(status);
  const std::string draft =
      in_place ? path : path + "." + std::to_string(getpid()) + "-" + std::to_string(drafts++) + ".part";
  std::ostringstream dot;
  dot.imbue(std::locale::classic());
  write_dot(dot, findings);
  error = save_without_blocking(draft, dot.view());
  if (!error && !in_place) fs::rename(draft, path, error);
  if (!error) return;
  if (!in_place) unlink(draft.c_str());
  const char* cause = error == std::errc::broken_pipe ? ", since nothing is reading it in time" : "";
  throw std::system_error(error, "cannot write the graph file '" + path + "'" + cause);
}

}  // namespace weft::detail
