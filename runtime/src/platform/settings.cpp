#include "platform/settings.hpp"

#include "platform/cpu_limit.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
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

template <class Number>
std::string spelled(Number number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

template <class Number>
std::optional<Number> number(const std::optional<Number>& given, const char* option, const char* variable,
                             std::type_identity_t<Number> least, std::type_identity_t<Number> most) {
  const auto text = given ? spelled(*given) : environment(variable);
  if (!text) return std::nullopt;
  Number value = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, value);
  if (error == std::errc{} && stop == end && value >= least && value <= most) return value;
  const std::string kind = std::is_integral_v<Number> ? "a whole number" : "a number";
  refuse(given ? option : variable, *text, kind + " from " + spelled(least) + " to " + spelled(most));
}

template <class Duration>
std::optional<typename Duration::rep> count_of(const std::optional<Duration>& duration) {
  return duration ? std::optional(duration->count()) : std::nullopt;
}

bool is_on(std::optional<bool> given, const char* variable) {
  return given ? *given : choice<int>(std::nullopt, "", variable, std::array<std::string_view, 2>{"0", "1"}, 0) == 1;
}

/// All ranks have the same variables, so with `rank` each gets a file of its own.
std::string path(const std::optional<std::string>& given, const char* variable, int rank = 0) {
  return given ? *given : detail::file_of_rank(environment(variable).value_or(""), rank);
}

detail::Nanoseconds stall_time(const Options& options) {
  const auto seconds =
      number(count_of(options.stall_after), "the stall time in seconds", "WEFT_STALL_AFTER", 0, 999'999);
  return std::chrono::ceil<detail::Nanoseconds>(std::chrono::duration<double>(seconds.value_or(10)));
}

std::size_t stack_bytes(const Options& options) {
  constexpr std::size_t least = std::size_t{64} << 10;
  constexpr std::size_t most = std::size_t{64} << 30;
  const auto text = options.stack_size ? spelled(*options.stack_size) : environment("WEFT_STACK_SIZE");
  if (!text) return detail::default_stack_size();
  std::size_t count = 0;
  const auto [unit, error] = std::from_chars(text->data(), text->data() + text->size(), count);
  constexpr std::array<std::string_view, 8> units{"", "", "K", "k", "M", "m", "G", "g"};
  const auto* found = std::ranges::find(units, unit);
  const auto shift = static_cast<int>(found - units.begin()) / 2 * 10;
  if (error == std::errc{} && found != units.end() && count <= most >> shift && count << shift >= least) {
    return count << shift;
  }
  refuse(options.stack_size ? "the stack size" : "WEFT_STACK_SIZE", *text,
         "from 64K to 64G, in bytes or with K, M or G");
}

/// Said now, for when the file is due the program has hung.
void require_writable(const std::string& graph_file) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::path(graph_file).remove_filename() / ".";
  const bool is_folder = std::filesystem::is_directory(graph_file, error);
  if (!is_folder && (access(graph_file.c_str(), W_OK) == 0 || access(folder.c_str(), W_OK) == 0)) return;
  throw std::invalid_argument("cannot write the graph file '" + graph_file +
                              "': " + std::generic_category().message(is_folder ? EISDIR : errno));
}

}  // namespace

std::string_view to_string(Variant variant) noexcept {
  const auto index = static_cast<std::size_t>(variant);
  return index < variant_names.size() ? variant_names[index] : "unknown";
}

detail::Settings::Settings(const Options& options)
    : variant(choice(options.variant, "the variant", "WEFT_RUNTIME", variant_names, Variant::sleep)),
      stall_after(stall_time(options)),
      stall_callback(options.stall_callback),
      report_signal(is_on(options.report_signal, "WEFT_REPORT_SIGNAL")),
      check_deps(is_on(options.check_deps, "WEFT_CHECK_DEPS")),
      shuffle(number(options.shuffle, "the shuffle's seed", "WEFT_SHUFFLE", 0, UINT64_MAX)),
      graph_file(path(options.graph_file, "WEFT_GRAPH_FILE", placement.rank)),
      trace(path(options.trace, "WEFT_TRACE", placement.rank)),
      log_level(choice(options.log_level, "the log level", "WEFT_LOG_LEVEL", level_names,
                       trace.empty() ? LogLevel::warn : LogLevel::info)),
      log_file(path(options.log_file, "WEFT_LOG_FILE")),
      log_callback(options.log_callback),
      executor(options.executor),
      task_threads(ThreadTraits::like_this_thread(stack_bytes(options))) {
  if (!graph_file.empty()) require_writable(graph_file);
  cpus = placement.local_size > 1 ? cpus_of_rank(placement.local_size) : usable_cpus();
  const auto asked = number(options.threads, "the thread count", "WEFT_THREADS", 1, max_threads);
  threads = asked ? static_cast<std::size_t>(*asked) : std::min(cpus, max_threads);

  const auto spin_us = number(count_of(options.spin), "the spin budget in microseconds", "WEFT_SPIN_US", 0, 10'000'000);
  // One thread still means a worker beside the caller.
  spin = {.budget = std::chrono::microseconds(spin_us.value_or(100)),
          .yields = std::max<std::size_t>(threads, 2) > cpus};
}

Options detail::Settings::as_options() const {
  return {.variant = variant,
          .threads = static_cast<std::int64_t>(threads),
          .spin = std::chrono::duration_cast<std::chrono::microseconds>(spin.budget),
          .log_level = log_level,
          .log_file = log_file,
          .log_callback = log_callback,
          .stall_after = stall_after,
          .stall_callback = stall_callback,
          .report_signal = report_signal,
          .graph_file = graph_file,
          .check_deps = check_deps,
          .shuffle = shuffle,
          .trace = trace,
          .executor = executor,
          .stack_size = task_threads.stack_size};
}

}  // namespace weft
