#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace weft::workloads {

/// A user's file in memory.
struct InputFile {
  std::string name;  ///< For messages.
  std::string bytes;
};

/// A file, a pipe or, for "-", standard input. A failure is an InputError that names it.
class InputStream {
 public:
  explicit InputStream(const std::string& path);
  explicit InputStream(InputFile file);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// Unknown for a pipe.
  [[nodiscard]] std::optional<std::size_t> bytes_left() const;
  /// The next bytes, which stay to be read. Like `read`, it falls short only at the end.
  [[nodiscard]] std::string_view peek(std::size_t count);
  [[nodiscard]] std::size_t read(std::span<std::byte> bytes);
  /// Goes back to where `bytes_left` was `bytes`. Only for a file on disk.
  void rewind_to_last(std::size_t bytes);
  /// Refuses more than half of the free memory.
  [[nodiscard]] InputFile rest() &&;

 private:
  struct Close {
    void operator()(std::FILE* stream) const noexcept;
  };

  std::size_t read_stream(std::span<std::byte> bytes);

  std::string name_;
  std::string ahead_;  ///< Comes before what the stream has left.
  std::unique_ptr<std::FILE, Close> stream_;
};

[[nodiscard]] inline InputFile read_file(const std::string& path) { return InputStream(path).rest(); }

/// Throws the InputError "name: cause".
[[noreturn]] void refuse_file(std::string_view name, std::string_view cause);

/// Throws the InputError "name, line N: cause".
[[noreturn]] void refuse_line(std::string_view name, std::size_t line, std::string_view cause);

/// A piece of a file for a message: in quotes, short, and harmless on a terminal.
[[nodiscard]] std::string quoted_excerpt(std::string_view text);

}  // namespace weft::workloads
