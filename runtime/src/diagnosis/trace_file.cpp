#include "diagnosis/trace_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <stdexcept>
#include <system_error>

namespace weft::detail {
namespace {

/// With an event of no effect, so that every real one can begin with a comma.
constexpr std::string_view opening = R"({"traceEvents":[{"ph":"M","name":"trace","pid":0,"args":{}})";
constexpr std::string_view closing = "\n]}\n";

/// Files stay open and locked until the process ends.
struct Traced {
  std::mutex mutex;
  std::map<std::tuple<pid_t, dev_t, ino_t>, std::shared_ptr<TraceFile>> files;
};

}  // namespace

std::shared_ptr<TraceFile> TraceFile::open(const std::string& path) {
  static auto* const traced = new Traced;  // Never destroyed: a TaskSystem may be made by a static's destructor.
  const auto refusal = [&](const std::string& why) {
    return std::invalid_argument("cannot write the trace to '" + path + "': " + why);
  };
  std::unique_lock lock(traced->mutex);
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) throw refusal(std::generic_category().message(errno));
  auto fresh = std::make_shared<TraceFile>(path, descriptor);
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) throw refusal("it is not a regular file");

  std::shared_ptr<TraceFile>& file = traced->files[{getpid(), status.st_dev, status.st_ino}];
  if (file && (file.use_count() > 1 || status.st_size >= std::ssize(opening))) return file;
  if (!file && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    lock.unlock();
    return open(path + "." + std::to_string(getpid()));
  }
  if (!file) file = std::move(fresh);
  if (ftruncate(file->descriptor_, 0) != 0 || !file->write_at(0, std::string(opening).append(closing))) {
    throw refusal(std::generic_category().message(errno));
  }
  file->end_of_events_ = std::ssize(opening);
  return file;
}

TraceFile::~TraceFile() { close(descriptor_); }

void TraceFile::append(std::string_view events) {
  const std::scoped_lock lock(mutex_);
  if (write_at(end_of_events_, std::string(events).append(closing))) {
    end_of_events_ += std::ssize(events);
    return;
  }
  const int error = errno;
  if (ftruncate(descriptor_, end_of_events_ + std::ssize(closing)) == 0) {
    static_cast<void>(write_at(end_of_events_, closing));
  }
  throw std::system_error(error, std::generic_category(), "cannot write the trace to '" + path_ + "'");
}

bool TraceFile::write_at(off_t offset, std::string_view text) const noexcept {
  while (!text.empty()) {
    const ssize_t written = pwrite(descriptor_, text.data(), text.size(), offset);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    offset += written;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace weft::detail
