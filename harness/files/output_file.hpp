#pragma once

#include "files/draft_name.hpp"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace weft::workloads {

/// A file that appears whole or not at all. Until `commit`, an earlier file of that name is untouched, whatever happens
/// to the process. Every member throws an InputError that names the file and the cause.
///
/// "-" is standard output. That, a descriptor such as /dev/stderr, a device or a pipe is written as it goes.
class OutputFile {
 public:
  /// Fails now, before any work is done, if the file cannot be made.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::string& path() const noexcept { return path_; }

  /// Not buffered.
  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

 private:
  void open_draft();
  [[noreturn]] void fail(int error) const;

  std::string path_;
  std::string target_;              ///< `path_` with links followed; empty when writing in place.
  std::optional<DraftName> draft_;  ///< While the unfinished file has a name.
  int descriptor_ = -1;
};

}  // namespace weft::workloads
