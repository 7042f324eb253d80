#include "files/paths.hpp"

#include <unistd.h>

#include <charconv>
#include <string>
#include <system_error>

namespace weft::workloads {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

std::optional<int> descriptor_named(const fs::path& path) {
  if (path == "-") return STDOUT_FILENO;
  std::error_code error;
  if (!fs::equivalent(folder_of(path), "/proc/self/fd", error)) return std::nullopt;
  const std::string name = path.filename();
  int descriptor = 0;
  const auto [end, fault] = std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return fault == std::errc{} && end == name.data() + name.size() ? std::optional(descriptor) : std::nullopt;
}

fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && !descriptor_named(path) && fs::is_symlink(path, error); ++links) {
    path = folder_of(path) / fs::read_symlink(path, error);
  }
  return path;
}

}  // namespace weft::workloads
