// A service that answers frames in the order that they came, whatever becomes of each.
//
// A frame is a line of differences, such as `5 1 -2`, and its reply has the samples that they add up to: `5 6 4`. A
// frame that begins with `hold` waits for a later line `go`. One that is corrupt, or takes over two seconds, gets an
// error.

#include <weft/weft.hpp>
#include <weft/workloads/scan.hpp>
#ifdef WITH_CUDA
#include <weft/cuda.hpp>
#include <weft/workloads/scan_cuda.hpp>
#endif

#include <array>
#include <charconv>
#include <iostream>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace {

using namespace std::chrono_literals;

struct Frame {
  std::vector<std::string> words;
  std::vector<std::int64_t> samples;
  weft::Launch replied;
};

std::int64_t decoded(const std::string& word) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) throw std::runtime_error("'" + word + "' is no number");
  return value;
}

void reply(const Frame& frame, const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
    std::cout << "ok";
    for (const std::int64_t sample : frame.samples) std::cout << ' ' << sample;
  } catch (const std::exception& error) {
    std::cout << "error: " << error.what();
  }
  std::cout << '\n' << std::flush;
}

class Service {
 public:
  Service() {
#ifdef WITH_CUDA
    if (weft::cuda::device_count() != 0) gpu_.emplace(tasks_);
#endif
  }

  void accept(const std::string& line) {
    std::istringstream text(line);
    std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
    if (words.size() == 1 && words[0] == "go") return std::exchange(go_, tasks_.event({.name = "go"})).set();
    const bool is_held = !words.empty() && words[0] == "hold";
    if (is_held) words.erase(words.begin());

    Frame& frame = frames_.at(count_ % frames_.size());
    tasks_.wait(frame.replied);  // This bounds the memory.
    frame.words = std::move(words);
    frame.samples.resize(frame.words.size());

    const auto build = [&] {
      const auto decode = [&frame](std::size_t i) { frame.samples[i] = decoded(frame.words[i]); };
      tasks_.launch(frame.words.size(), decode, {.name = "decode", .writes = {frame.samples}});
      add_up(frame.samples);
    };
    const weft::Launch request = tasks_.flow(
        build, {.name = "frame " + std::to_string(++count_), .after = {is_held ? go_ : weft::Event()}, .timeout = 2s});
    const auto answer = [&frame, request](std::size_t) {
      weft::this_task::blocking([&] { reply(frame, request.error()); });
    };
    frame.replied = last_reply_ = tasks_.launch(1, answer, {.after = {tasks_.ended(request), last_reply_}});
  }

  void finish() { tasks_.sync(); }

 private:
  /// Each of these declares its regions, so the flow puts it after the decoding.
  weft::Launch add_up(std::span<std::int64_t> samples) {
#ifdef WITH_CUDA
    if (gpu_) return weft::workloads::inclusive_scan_host(tasks_, *gpu_, samples, samples);
#endif
    return weft::workloads::inclusive_scan(tasks_, samples, samples);
  }

  std::array<Frame, 8> frames_;
  std::size_t count_ = 0;
  weft::TaskSystem tasks_;
#ifdef WITH_CUDA
  std::optional<weft::cuda::Device> gpu_;
#endif
  weft::Event go_ = tasks_.event({.name = "go"});
  weft::Launch last_reply_;
};

}  // namespace

int main() {
  std::cin.tie(nullptr);  // Only the replies touch the output.
  Service service;
  for (std::string line; std::getline(std::cin, line);) service.accept(line);
  service.finish();
}
