#include "scan/bench/benchmark.hpp"
#include "scan/bench/command.hpp"
#include "scan/bench/cpu_references.hpp"
#include "scan/bench/cpu_scan.hpp"

namespace weft::workloads::scan {
namespace {

template <class T>
Parts on_cpu(Fixture& fixture, Rival rival) {
  const Setup<T> setup(fixture, rival);
  require_memory(setup.size, (setup.spare_size() == 0 ? 2 : 3) * sizeof(T));
  const std::span<const T> input = setup.host_input(fixture);
  const auto output = fixture.output<T>(setup.size);
  const auto passes = plan_passes(setup.method, setup.kind, input, output, fixture.output<T>(setup.spare_size()));

  const auto launch = [=](Context& context) {
    if (setup.method == Method::tuned) {
      return setup.kind == kernels::ScanKind::inclusive ? inclusive_scan(context.tasks, input, output)
                                                        : exclusive_scan(context.tasks, input, output);
    }
    Launch last;
    for (const auto& pass : passes) last = launch_pass(context.tasks, pass, last);
    return last;
  };
  const auto check = [=](Context&) {
    return fault_in(first_mismatch(input.data(), output.data(), 0, setup.size, {}, setup.criterion(passes.size())));
  };
  const auto on_peer = [=](const CpuPeer& peer) -> std::vector<Reference> {
    if (rival == Rival::library) {
      return {wall_reference(peer.with("parallel_scan"), [=] { peer_scan<T>(peer, input, output, setup.kind); })};
    }
    return {wall_reference(peer.running("plain passes"), [=] {
      for (const auto& pass : passes) {
        const PassTasks<T> tasks(pass);
        peer.for_ranges(tasks.count(), [&](std::size_t begin, std::size_t end) { tasks.run(begin, end); });
      }
    })};
  };
  return {.run = timed_launch(launch), .check = check, .on_peer = on_peer, .work = setup.work()};
}

constexpr std::uint64_t million = 1'000'000;

Test described(std::string name, std::string summary, Rival rival) {
  Test test{.name = std::move(name),
            .summary = std::move(summary),
            .size_unit = "elements",
            .types = {"int32", "int64", "float"},
            .takes_fill = true,
            .options = {inclusive_option(), block_size_option()}};
  Path path{.sizes = {million, 10 * million, 20 * million, 40 * million}, .quick_sizes = {million}};
  if (rival == Rival::library) path.algorithms.push_back({.name = "tuned"});
  for (const char* textbook : {"work-efficient", "naive", "doubling"}) {
    path.algorithms.push_back({.name = textbook, .is_textbook = true});
  }
  test.cpu = test.cuda = path;
  test.cuda.sizes.push_back(std::uint64_t{1} << 28);
  test.cpu.make = for_each_type([=]<class T>(T) { return maker(on_cpu<T>, rival); });
  return test;
}

}  // namespace

void add_to(Registry& registry) {
  Test one_pass = described("scan", "Prefix sums in one pass over memory", Rival::library);
  one_pass.cpu.quick_sizes = {4 * million};
  registry.tests.push_back(std::move(one_pass));

  registry.tests.push_back(
      described("scan_passes", "Textbook prefix sums, with a launch for each pass", Rival::same_passes));

  Test host = described("scan_host", "Prefix sums of pageable host memory, streamed through the GPU", Rival::library);
  host.options = {inclusive_option()};
  host.cpu = {};
  host.cuda = {
      .algorithms = {{"tuned"}}, .sizes = {40 * million, std::uint64_t{1} << 28}, .quick_sizes = {4 * million}};
  registry.tests.push_back(std::move(host));

  registry.commands.push_back(scan_command());
}

}  // namespace weft::workloads::scan
