#include "files/file_uses.hpp"

#include "files/paths.hpp"
#include "interface/errors.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

namespace weft::workloads {
namespace {

std::optional<int> descriptor_of(const FileUse& use) {
  return use.path == "-" && use.access == Access::read ? STDIN_FILENO : descriptor_named(follow_links(use.path));
}

std::string inode_of(const struct stat& status) {
  return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
}

/// The same for all names of one file, whether or not it exists yet. Empty for a device such as /dev/null, which
/// anything may share. Two descriptors that lead to one terminal or pipe count as two.
std::string identity_of(const FileUse& use) {
  struct stat status{};
  if (const std::optional<int> descriptor = descriptor_of(use)) {
    // The next file to be opened would get its number.
    if (fstat(*descriptor, &status) != 0) throw InputError(use.flag + ": '" + use.path + "' is not open");
    return S_ISREG(status.st_mode) ? inode_of(status) : std::to_string(*descriptor);
  }
  std::error_code error;
  const auto path = weakly_canonical(absolute(follow_links(use.path), error), error);
  if (stat(path.c_str(), &status) == 0) return S_ISCHR(status.st_mode) ? "" : inode_of(status);
  if (stat(path.parent_path().c_str(), &status) != 0) return path;
  return inode_of(status) + "/" + path.filename().string();
}

void require_compatible(const FileUse& one, const FileUse& other) {
  if (one.access != Access::read && other.access != Access::read) {
    throw InputError(one.flag + " and " + other.flag + " cannot both write to '" + one.path + "'");
  }
  const FileUse& input = one.access == Access::read ? one : other;
  const FileUse& output = one.access == Access::read ? other : one;
  if (output.access == Access::read || std::ranges::count(output.may_replace, input.flag) > 0) return;
  throw InputError(output.flag + ": the output would replace the input file '" +
                   (input.path == "-" ? output.path : input.path) + "'");
}

/// Writers can share a stream's file if they share its position, or if both append.
bool may_share(int stream, const FileUse& use) {
  if (use.access == Access::result) return descriptor_of(use).has_value();
  return use.access == Access::append && (descriptor_of(use) || (fcntl(stream, F_GETFL) & O_APPEND) != 0);
}

}  // namespace

void add_file(FileUses& uses, const Arguments& arguments, const std::string& flag, Access access,
              std::vector<std::string> may_replace) {
  if (arguments.has(flag)) uses.push_back({flag, arguments.text(flag), access, std::move(may_replace)});
}

ListFiles inputs_and_output(std::vector<std::string> inputs) {
  return [inputs = std::move(inputs)](const Arguments& arguments, FileUses& uses) {
    for (const std::string& input : inputs) add_file(uses, arguments, input, Access::read);
    add_file(uses, arguments, "--output", Access::result, inputs);
  };
}

void require_separate_files(const FileUses& uses) {
  std::map<std::string, std::vector<const FileUse*>> users;
  for (const FileUse& use : uses) {
    const std::string identity = use.path.empty() ? "" : identity_of(use);
    if (identity.empty()) continue;
    for (const FileUse* const earlier : users[identity]) require_compatible(*earlier, use);
    users[identity].push_back(&use);
  }
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat status{};
    if (fstat(stream, &status) != 0 || !S_ISREG(status.st_mode)) continue;
    const FileUse redirection{stream == STDOUT_FILENO ? "standard output" : "standard error", "", Access::result};
    for (const FileUse* const use : users[inode_of(status)]) {
      if (!may_share(stream, *use)) require_compatible(*use, redirection);
    }
  }
}

}  // namespace weft::workloads
