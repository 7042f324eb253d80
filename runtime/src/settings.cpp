#include "settings.hpp"

#include "platform/cpu_limit.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <stdexcept>

namespace weft {
namespace {

constexpr std::array<std::string_view, 4> variant_names{"serial", "spawn", "spin", "sleep"};
constexpr std::array<std::string_view, 6> level_names{"trace", "debug", "info", "warn", "error", "off"};

/// An empty variable counts as unset.
std::optional<std::string> environment(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

[[noreturn]] void refuse(const std::string& setting, const std::string& value, const std::string& expected) {
  throw std::invalid_argument(setting + " must be " + expected + ", not '" + value + "'");
}

template <class Enum, std::size_t Count>
Enum choice(std::optional<Enum> given, const char* option, const char* variable,
            const std::array<std::string_view, Count>& names, Enum fallback) {
  if (given && static_cast<std::size_t>(*given) < Count) return *given;
  const auto text = given ? std::to_string(static_cast<int>(*given)) : environment(variable);
  if (!text) return fallback;
  const auto found = std::ranges::find(names, *text);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  std::string expected;
  for (const std::string_view name : names) expected.append(expected.empty() ? "one of " : ", ").append(name);
  refuse(given ? option : variable, *text, expected);
}

std::optional<std::int64_t> whole_number(const std::optional<std::int64_t>& given, const char* option,
                                         const char* variable, std::int64_t least, std::int64_t most) {
  const auto text = given ? std::to_string(*given) : environment(variable);
  if (!text) return std::nullopt;
  std::int64_t value = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, value);
  if (error == std::errc{} && stop == end && value >= least && value <= most) return value;
  refuse(given ? option : variable, *text,
         "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
}

}  // namespace

std::string_view to_string(Variant variant) noexcept {
  const auto index = static_cast<std::size_t>(variant);
  return index < variant_names.size() ? variant_names[index] : "unknown";
}

detail::Settings::Settings(const Options& options)
    : variant(choice(options.variant, "the variant", "WEFT_RUNTIME", variant_names, Variant::sleep)),
      log_level(choice(options.log_level, "the log level", "WEFT_LOG_LEVEL", level_names, LogLevel::warn)),
      log_file(options.log_file ? *options.log_file : environment("WEFT_LOG_FILE").value_or("")),
      log_callback(options.log_callback) {
  const std::size_t cpus = usable_cpus();
  const auto asked = whole_number(options.threads, "the thread count", "WEFT_THREADS", 1, max_threads);
  threads = asked ? static_cast<std::size_t>(*asked) : std::min(cpus, max_threads);

  std::optional<std::int64_t> given_spin;
  if (options.spin) given_spin = options.spin->count();
  const auto spin_us = whole_number(given_spin, "the spin budget in microseconds", "WEFT_SPIN_US", 0, 10'000'000);
  // One thread still means a worker beside the caller.
  spin = {.budget = std::chrono::microseconds(spin_us.value_or(100)),
          .yields = std::max<std::size_t>(threads, 2) > cpus};
}

}  // namespace weft
