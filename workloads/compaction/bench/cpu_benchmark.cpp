#include "compaction/bench/command.hpp"
#include "compaction/bench/cpu_references.hpp"
#include "compaction/bench/launches.hpp"
#include "scan/bench/options.hpp"

#include <weft/workloads/compact.hpp>

namespace weft::workloads::compaction {
namespace {

Parts on_cpu(Fixture& fixture, Rule rule) {
  static_cast<void>(scan::block_size_of(fixture.wanted.arguments));  // A bad value is refused without a GPU too.
  const bool is_by_scan = goes_by_scan(fixture.wanted.algorithm);
  const Problem problem = problem_of(fixture.wanted, rule);
  require_memory(problem.size, 2 * sizeof(Element) + (is_by_scan ? sizeof(std::uint64_t) : 0));
  const auto input = fixture.input(problem.size, [=](std::size_t i) { return problem.element(i); });
  const auto output = fixture.output<Element>(problem.size);
  const kernels::Selection selection = selection_of(rule, input, output);
  const auto places = fixture.array<std::uint64_t>(is_by_scan ? selection.candidates() : 0);
  std::size_t* const count = fixture.output<std::size_t>(1).data();

  const auto launch = [=](Context& context) {
    if (is_by_scan) return launch_steps(context.tasks, selection, places, *count);
    return problem.picks_repeats ? repeats(context.tasks, input, output, *count)
                                 : compact(context.tasks, input, output, *count);
  };
  const auto check = [=](Context&) {
    const CheckedPart all{problem.count(0, problem.size), problem.first_mismatch(output.data(), 0, problem.size, 0)};
    return fault_in(*count, std::span(&all, 1));
  };
  const auto on_peer = [=, select =
                               problem.picks_repeats ? &peer_select<true> : &peer_select<false>](const CpuPeer& peer) {
    return std::vector{
        wall_reference(peer.with("parallel_scan"), [=] { *count = select(peer, input, output.data()); })};
  };
  return {.poison = [=](Context&) { std::ranges::fill(places, 0); },  // A scatter that ran early stays in bounds.
          .run = timed_launch(launch),
          .check = check,
          .on_peer = on_peer,
          .work = work_of(problem)};
}

void add(Registry& registry, Rule rule, const std::string& name, const std::string& what) {
  constexpr std::uint64_t million = 1'000'000;
  Test test{.name = name,
            .summary = "Picks " + what,
            .size_unit = "elements",
            .takes_fill = true,
            .options = {scan::block_size_option()}};
  test.cpu = test.cuda = {.algorithms = {{.name = "tuned"}, {.name = "scan", .is_textbook = true}},
                          .sizes = {million, 10 * million, 20 * million, 40 * million},
                          .quick_sizes = {million}};
  test.cuda.sizes.push_back(std::uint64_t{1} << 28);
  test.cpu.make = maker(on_cpu, rule);
  registry.tests.push_back(std::move(test));
  registry.commands.push_back(select_command(rule, name, what));
}

}  // namespace

void add_to(Registry& registry) {
  add(registry, Rule::non_zeros, "compact", "the elements that are not zero, in order");
  add(registry, Rule::repeats, "repeats", "the index of every element that equals the next");
}

}  // namespace weft::workloads::compaction
