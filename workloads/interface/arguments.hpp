#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace weft::workloads {

/// A command-line option that a workload declares, and that the harness parses for it.
struct Option {
  /// Such as "-o,--output", or "scene" for a positional argument. The last name is the key in Arguments.
  std::string names;
  std::string help;
  std::string default_value{};  ///< Empty for none.
  bool is_flag = false;
  bool is_required = false;
};

/// The values of a workload's options, as the user wrote them or by default. Every reader throws an InputError that
/// names the option when its value is missing or malformed.
class Arguments {
 public:
  void set(std::string key, std::string value) { values_[std::move(key)] = std::move(value); }

  /// Whether the option has a value, or the flag was given.
  [[nodiscard]] bool has(std::string_view key) const { return values_.contains(key); }
  [[nodiscard]] const std::string& text(std::string_view key) const;
  /// Written like "1000", "40M" (k, M and G are powers of ten), "2^24" or "2^24-3".
  [[nodiscard]] std::uint64_t whole(std::string_view key, std::uint64_t least, std::uint64_t most) const;
  /// A finite number.
  [[nodiscard]] double real(std::string_view key) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace weft::workloads
