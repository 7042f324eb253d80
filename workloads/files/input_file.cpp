#include "files/input_file.hpp"

#include "interface/errors.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace weft::workloads {
namespace {

constexpr std::size_t piece_bytes = 1U << 16U;

// Two bytes of text can become sixteen, a number and its line.
std::size_t most_bytes() { return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) / 8 * sysconf(_SC_PAGESIZE)); }

[[noreturn]] void refuse_file(const std::string& name, const std::string& cause) {
  throw InputError("cannot read '" + name + "': " + cause);
}

void check_size(const std::string& name, std::size_t bytes, std::size_t most) {
  if (bytes <= most) return;
  refuse_file(name, "it is larger than " + std::to_string(most >> 20U) + " MiB, an eighth of this machine's memory");
}

InputFile read_stream(const std::string& name, std::FILE* stream) {
  const std::size_t most = most_bytes();
  std::string bytes;
  if (struct stat status{}; fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode)) {
    check_size(name, static_cast<std::size_t>(status.st_size), most);
    bytes.reserve(static_cast<std::size_t>(status.st_size) + piece_bytes);
  }
  for (std::size_t count = piece_bytes; count == piece_bytes;) {
    const std::size_t size = bytes.size();
    bytes.resize(size + piece_bytes);
    count = std::fread(&bytes[size], 1, piece_bytes, stream);
    if (std::ferror(stream) != 0) refuse_file(name, std::generic_category().message(errno));
    bytes.resize(size + count);
    check_size(name, bytes.size(), most);
  }
  return {name, std::move(bytes)};
}

}  // namespace

InputFile read_file(const std::string& path) {
  if (path == "-") return read_stream("standard input", stdin);
  const auto closer = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(closer)> stream(std::fopen(path.c_str(), "rbe"));
  if (!stream) refuse_file(path, std::generic_category().message(errno));
  return read_stream(path, stream.get());
}

void refuse_line(std::string_view name, std::size_t line, std::string_view cause) {
  throw InputError(std::string(name) + ", line " + std::to_string(line) + ": " + std::string(cause));
}

}  // namespace weft::workloads
