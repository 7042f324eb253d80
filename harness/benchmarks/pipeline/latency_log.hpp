#pragma once

// The pipeline's work on the CPU. A log has a line for each request: its latency in microseconds, or 0 if it failed.

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <stdexcept>
#include <string>

namespace latency {

/// Of the requests that succeeded. All 0 if none did.
struct Summary {
  std::size_t count = 0;
  std::size_t distinct = 0;
  std::uint64_t total = 0;
  std::uint32_t median = 0;
  std::uint32_t p99 = 0;

  bool operator==(const Summary&) const = default;
};

/// The most lines that the log can have: each but the last takes a digit and a line end.
inline std::size_t most_lines(const std::filesystem::path& log) { return (std::filesystem::file_size(log) + 1) / 2; }

/// Returns the part of `room` that it filled. `text` is working space, which is best kept from file to file.
inline std::span<std::uint32_t> parse(const std::filesystem::path& log, std::string& text,
                                      std::span<std::uint32_t> room) {
  text.resize(std::filesystem::file_size(log));
  if (!std::ifstream(log, std::ios::binary).read(text.data(), std::ssize(text))) {
    throw std::runtime_error("cannot read " + log.string());
  }
  const char* const end = text.data() + text.size();
  std::size_t lines = 0;
  for (const char* next = text.data(); next != end; ++lines) {
    if (lines == room.size()) throw std::runtime_error(log.string() + " has grown");
    const auto [stop, error] = std::from_chars(next, end, room[lines]);
    next = stop != end && *stop == '\r' ? stop + 1 : stop;
    if (error != std::errc{} || (next != end && *next != '\n')) {
      throw std::runtime_error(log.string() + ", line " + std::to_string(lines + 1) +
                               ": not a whole number from 0 to 4294967295");
    }
    if (next != end) ++next;
  }
  return room.first(lines);
}

inline Summary summarise(std::span<const std::uint32_t> sorted) {
  if (sorted.empty()) return {};
  Summary summary{.count = sorted.size(),
                  .distinct = 1,
                  .total = sorted[0],
                  .median = sorted[(sorted.size() - 1) / 2],
                  .p99 = sorted[(sorted.size() * 99 - 1) / 100]};
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    summary.distinct += sorted[i] != sorted[i - 1] ? 1 : 0;
    summary.total += sorted[i];
  }
  return summary;
}

}  // namespace latency
