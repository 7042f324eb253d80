#include "files/input_file.hpp"

#include "interface/errors.hpp"
#include "support/free_memory.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <new>
#include <system_error>
#include <utility>

namespace weft::workloads {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 16U;

[[noreturn]] void fail(const std::string& name, const std::string& cause) {
  throw InputError("cannot read '" + name + "': " + cause);
}

/// The other half of the memory is for the numbers.
void make_room(InputFile& file, std::size_t bytes) {
  constexpr std::size_t always_fits = std::size_t{8} << 20U;
  if (bytes <= file.bytes.capacity()) return;
  bytes = std::max(bytes, 2 * file.bytes.capacity());
  try {
    if (bytes > always_fits && bytes > free_memory() / 2) throw std::bad_alloc();
    file.bytes.reserve(bytes);
  } catch (const std::bad_alloc&) {
    fail(file.name, "not enough memory for " + std::to_string(bytes >> 20U) + " MiB of text and the numbers in it");
  }
}

}  // namespace

InputStream::InputStream(const std::string& path)
    : name_(path == "-" ? "standard input" : path), stream_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe")) {
  if (!stream_) fail(name_, std::generic_category().message(errno));
}

InputStream::InputStream(InputFile file) : name_(std::move(file.name)), ahead_(std::move(file.bytes)) {}

void InputStream::Close::operator()(std::FILE* stream) const noexcept {
  if (stream != stdin) std::fclose(stream);
}

std::optional<std::size_t> InputStream::bytes_left() const {
  if (!stream_) return ahead_.size();
  struct stat status{};
  if (fstat(fileno(stream_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return ahead_.size() + static_cast<std::size_t>(std::max<off_t>(status.st_size - ftello(stream_.get()), 0));
}

std::size_t InputStream::read_stream(std::span<std::byte> bytes) {
  if (!stream_) return 0;
  const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), stream_.get());
  if (std::ferror(stream_.get()) != 0) fail(name_, std::generic_category().message(errno));
  return count;
}

std::string_view InputStream::peek(std::size_t count) {
  if (const std::size_t had = ahead_.size(); had < count) {
    ahead_.resize(count);
    ahead_.resize(had + read_stream(std::as_writable_bytes(std::span(ahead_).subspan(had))));
  }
  return std::string_view(ahead_).substr(0, count);
}

std::size_t InputStream::read(std::span<std::byte> bytes) {
  const std::size_t count = ahead_.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
  ahead_.erase(0, count);
  return count + read_stream(bytes.subspan(count));
}

void InputStream::rewind_to_last(std::size_t bytes) {
  ahead_.clear();
  if (fseeko(stream_.get(), -static_cast<off_t>(bytes), SEEK_END) != 0)
    fail(name_, std::generic_category().message(errno));
}

InputFile InputStream::rest() && {
  const std::size_t expected = bytes_left().value_or(0);
  InputFile file{name_, std::move(ahead_)};
  if (!stream_) return file;
  make_room(file, expected + piece_bytes);
  for (std::size_t count = piece_bytes; count == piece_bytes;) {
    const std::size_t size = file.bytes.size();
    make_room(file, size + piece_bytes);
    file.bytes.resize(size + piece_bytes);
    count = read_stream(std::as_writable_bytes(std::span(file.bytes).subspan(size)));
    file.bytes.resize(size + count);
  }
  return file;
}

void refuse_file(std::string_view name, std::string_view cause) {
  throw InputError(std::string(name) + ": " + std::string(cause));
}

void refuse_line(std::string_view name, std::size_t line, std::string_view cause) {
  refuse_file(std::string(name) + ", line " + std::to_string(line), cause);
}

std::string quoted_excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace weft::workloads
