#include "measuring/reference_exe.hpp"

#include "cli/runtime_flags.hpp"
#include "files/input_file.hpp"
#include "interface/errors.hpp"
#include "output/table.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <system_error>

namespace weft::harness {
namespace {

using workloads::InputError;

struct Outcome {
  std::string output;
  int wait_status = 0;
};

/// All that the other program can be asked for: fixed work on the CPU, under each of the four variants.
bool is_scheduler_test(const workloads::Test& test) {
  return test.size_unit.empty() && test.cuda.algorithms.empty() && !test.pools_only;
}

[[noreturn]] void refuse_program(const std::string& path, int error) {
  throw InputError("--reference-exe: cannot run '" + path + "': " + std::generic_category().message(error));
}

/// Only the end of a flood is kept.
std::string read_all(int descriptor) {
  constexpr std::size_t kept_bytes = std::size_t{1} << 20U;
  std::string text;
  std::array<char, 4096> piece{};
  for (;;) {
    const ssize_t count = read(descriptor, piece.data(), piece.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return text;
    if (count > 0) text.append(piece.data(), count);
    if (text.size() > 2 * kept_bytes) text.erase(0, kept_bytes);
  }
}

/// With no shell and no input. It shares our standard error.
Outcome execute(std::vector<std::string> words) {
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) refuse_program(words.front(), errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, argv.front(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  Outcome outcome{read_all(ends[0])};
  close(ends[0]);
  if (error != 0) refuse_program(words.front(), error);
  while (waitpid(child, &outcome.wait_status, 0) < 0 && errno == EINTR) {
  }
  return outcome;
}

/// From the last line such as "[Serial]:  [23.571] ms".
std::optional<double> time_in(std::string_view output, Variant variant) {
  const auto take = [&](std::string_view token) {
    output.remove_prefix(std::min(output.find_first_not_of(" \t"), output.size()));
    if (!output.starts_with(token)) return false;
    output.remove_prefix(token.size());
    return true;
  };
  const std::string label = std::string(label_of(variant)) + ":";
  output.remove_prefix(std::min(output.rfind(label), output.size()));
  if (!take(label) || !take("[") || !take("")) return std::nullopt;
  double ms = 0;
  const auto [end, error] = std::from_chars(output.data(), output.data() + output.size(), ms);
  output.remove_prefix(end - output.data());
  if (error != std::errc{} || !std::isfinite(ms) || ms < 0 || !take("]") || !take("ms")) return std::nullopt;
  return ms;
}

std::optional<std::string> fault_of(const Outcome& outcome) {
  const int status = outcome.wait_status;
  if (WIFSIGNALED(status)) return "it was killed by signal " + std::to_string(WTERMSIG(status));
  if (WEXITSTATUS(status) != 0) return "it ended with status " + std::to_string(WEXITSTATUS(status));
  if (std::ranges::any_of(all_variants,
                          [&](Variant variant) { return time_in(outcome.output, variant).has_value(); })) {
    return std::nullopt;
  }
  return "it printed no line such as '[Serial]: [23.571] ms', but " + workloads::quoted_excerpt(outcome.output);
}

}  // namespace

void assign_reference_exe(const std::string& path, std::span<Job> jobs) {
  struct stat status{};
  if (access(path.c_str(), X_OK) != 0 || stat(path.c_str(), &status) != 0) refuse_program(path, errno);
  if (S_ISDIR(status.st_mode)) refuse_program(path, EISDIR);
  for (Job& job : jobs) {
    if (is_scheduler_test(*job.test)) job.reference_exe = path;
  }
  if (std::ranges::count(jobs, path, &Job::reference_exe) == 0) {
    throw InputError("--reference-exe is for the scheduler tests, such as super_light, and none is selected");
  }
}

void run_reference_exe(const Job& job, std::span<Measurement> measurements) {
  const std::string name = job.reference_exe.substr(job.reference_exe.rfind('/') + 1);
  const Outcome outcome = execute({job.reference_exe, "-n", std::to_string(job.input.threads), job.test->name});
  const std::optional<std::string> fault = fault_of(outcome);
  for (Measurement& measured : measurements) {
    if (measured.setback) continue;
    if (fault) {
      measured = {measured.variant, Setback{Setback::Kind::failed, "in " + name + ", not in weft: " + *fault}};
    } else if (const std::optional<double> ms = time_in(outcome.output, measured.variant)) {
      measured.references = {{.name = name + " (its own task bodies)", .ms = *ms, .cpu_ms = NAN, .samples = 1}};
      if (job.input.quick) measured.notes.push_back("--quick shrinks weft's work, and not that of " + name);
    } else {
      measured.notes.push_back(name + " printed no time for " + label_of(measured.variant));
    }
  }
}

}  // namespace weft::harness
