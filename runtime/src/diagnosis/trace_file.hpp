#pragma once

#include <sys/types.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace weft::detail {

/// A file of Chrome trace events. It is whole JSON after every `append`, since a traced program may be killed.
class TraceFile {
 public:
  /// A file that this process has traced to before is continued, and any other is emptied. If another process, such
  /// as a parent or an MPI rank, is tracing to it, this one's goes to `path.PID`.
  /// Throws `std::invalid_argument` if it cannot be written.
  [[nodiscard]] static std::shared_ptr<TraceFile> open(const std::string& path);

  TraceFile(std::string path, int descriptor) noexcept : path_(std::move(path)), descriptor_(descriptor) {}
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile();

  [[nodiscard]] const std::string& path() const noexcept { return path_; }

  /// Each of `events` begins with a comma. Throws `std::system_error`, and then leaves the file as it was.
  void append(std::string_view events);

 private:
  [[nodiscard]] bool write_at(off_t offset, std::string_view text) const noexcept;

  std::string path_;
  int descriptor_;
  std::mutex mutex_;
  off_t end_of_events_ = 0;
};

}  // namespace weft::detail
