#include "files/output_file.hpp"

#include "interface/errors.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

namespace weft::workloads {
namespace {

namespace fs = std::filesystem;

constexpr mode_t new_file_mode = 0666;

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

/// The descriptor of this process that a name such as /dev/fd/1 stands for.
std::optional<int> descriptor_named(const fs::path& path) {
  if (path == "-") return STDOUT_FILENO;
  std::error_code error;
  if (!fs::equivalent(folder_of(path), "/proc/self/fd", error)) return std::nullopt;
  const std::string name = path.filename();
  int descriptor = 0;
  const auto [end, fault] = std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return fault == std::errc{} && end == name.data() + name.size() ? std::optional(descriptor) : std::nullopt;
}

/// Stops at a descriptor: the file behind it may be open for appending, and must not be replaced.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && !descriptor_named(path) && fs::is_symlink(path, error); ++links) {
    path = folder_of(path) / fs::read_symlink(path, error);
  }
  return path;
}

/// The same for all names of one output, whether or not it exists yet.
fs::path identity_of(const std::string& name) {
  fs::path path = follow_links(name);
  if (const std::optional<int> descriptor = descriptor_named(path)) return std::to_string(*descriptor);
  std::error_code error;
  fs::path found = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : found;
}

std::string draft_name(const fs::path& target) {
  static std::atomic<unsigned> drafts{0};
  return folder_of(target) / (".weft-" + std::to_string(getpid()) + "-" + std::to_string(drafts++) + ".part");
}

}  // namespace

void require_separate_outputs(const Arguments& arguments, const std::string& one, const std::string& other) {
  if (!arguments.has(one) || !arguments.has(other)) return;
  if (identity_of(arguments.text(one)) != identity_of(arguments.text(other))) return;
  throw InputError(one + " and " + other + " cannot both write to '" + arguments.text(one) + "'");
}

void require_input_kept(const std::string& input, const std::string& output) {
  if (std::error_code error;
      input != "-" && fs::is_regular_file(input, error) && fs::equivalent(input, output, error)) {
    throw InputError("the output would replace the input file '" + input + "'");
  }
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) throw InputError("the output file's name is empty");
  struct stat existing{};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) fail(errno);
  const fs::path target = follow_links(path_);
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
    descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode);
    if (descriptor_ >= 0) return;
  }
  draft_ = draft_name(target_);
  descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, new_file_mode);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

void OutputFile::commit() {
  if (!target_.empty() && draft_.empty()) {
    const std::string self = "/proc/self/fd/" + std::to_string(descriptor_);
    const std::string name = draft_name(target_);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(errno);
    draft_ = name;
  }
  if (close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  if (!target_.empty() && rename(draft_.c_str(), target_.c_str()) != 0) fail(errno);
  draft_.clear();
}

void OutputFile::fail(int error) const {
  throw InputError("cannot write '" + path_ + "': " + std::generic_category().message(error));
}

}  // namespace weft::workloads
