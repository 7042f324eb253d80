#include "files/output_file.hpp"

#include "files/paths.hpp"
#include "interface/errors.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace weft::workloads {

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) throw InputError("the output file's name is empty");
  struct stat existing{};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) fail(errno);
  const std::filesystem::path target = follow_links(path_);
  if (const std::optional<int> inherited = descriptor_named(target)) {
    descriptor_ = fcntl(*inherited, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (exists && access(path_.c_str(), W_OK) != 0) fail(errno);
    target_ = target;
    open_draft();
    if (exists && descriptor_ >= 0) fchmod(descriptor_, existing.st_mode & ACCESSPERMS);
  }
  if (descriptor_ < 0) fail(errno);
}

// A draft with no name leaves nothing behind when the process is killed. Not every file system has them.
void OutputFile::open_draft() {
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (descriptor_ >= 0) return;
  }
  descriptor_ = draft_.emplace(target_).create();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

void OutputFile::commit() {
  if (!target_.empty() && !draft_) {
    // A link cannot replace a file, so only then does the draft need a name on the way.
    const std::string self = "/proc/self/fd/" + std::to_string(descriptor_);
    const bool is_in_place = linkat(AT_FDCWD, self.c_str(), AT_FDCWD, target_.c_str(), AT_SYMLINK_FOLLOW) == 0;
    if (!is_in_place && draft_.emplace(target_).adopt(self) != 0) fail(errno);
  }
  if (close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  if (draft_ && draft_->rename_to(target_) != 0) fail(errno);
  draft_.reset();
}

void OutputFile::fail(int error) const {
  throw InputError("cannot write '" + path_ + "': " + std::generic_category().message(error));
}

}  // namespace weft::workloads
