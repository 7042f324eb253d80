#include "interface/errors.hpp"
#include "sort/bench/problem.hpp"
#include "sort/cpu_sort.hpp"
#include "support/file_size_limit.hpp"
#include "support/variants.hpp"
#include "workloads/sort/driving.hpp"
#include "workloads/sort/sort_case.hpp"

#include <weft/kernels/detail/textbook.hpp>
#include <weft/workloads/sort.hpp>

#include <gmock/gmock.h>

namespace weft::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
namespace sorting = workloads::sorting;

CaseSorter planned_by(kernels::SortPlan (*make_plan)(const SortJob&, std::size_t)) {
  return [make_plan, tasks = std::make_shared<TaskSystem>(Options{.threads = 3})](const SortCase& one, Words& memory) {
    const SortJob job = one.job_in(memory);
    const kernels::SortPlan plan = make_plan(job, 3);
    const sorting::Scratch scratch = workloads::host_scratch(plan.scratch_bytes);
    std::fill_n(scratch.get(), plan.scratch_bytes, std::byte{0xA5});
    tasks->wait(sorting::launch_plan(*tasks, job, plan, scratch, {}));
  };
}

TEST(Sort, IsRightAroundEveryEdge) {
  expect_sorted_around(planned_by(kernels::plan_sort), {1, 4, 16, 32, 256, 256 * 16, 16384, 2 * 32768, 3 * 32768});
}

TEST(Sort, IsRightForEveryPatternAndType) {
  for (const std::size_t size : {901, 17'001}) expect_every_pattern_sorted(planned_by(kernels::plan_sort), size);
}

TEST(Sort, KeepsEqualKeysInOrderAcrossTasks) {
  for (const Keys pattern : {Keys::equal, Keys::extremes, Keys::sorted}) {
    expect_sorted(planned_by(kernels::plan_sort), {.size = 100'003, .pattern = pattern, .has_values = true});
  }
}

TEST(Sort, IsRightForNarrowKeys) {
  expect_narrow_keys_sorted(planned_by(kernels::plan_sort), {1, 100, 8191, 8192, 16384});
  for (const unsigned key_bits : {2, 15}) {
    expect_sorted(planned_by(kernels::plan_sort), {.size = 400'001, .key_bits = key_bits, .keys_in_place = true});
  }
}

TEST(Sort, IsRightWhenItWritesPastTheCaches) {
  const SortCase one{.size = (1 << 21) + 5, .has_values = true};
  Words memory = one.input();
  const SortJob job = one.job_in(memory);
  std::iota(memory.begin() + (job.values.data() - memory.data()),
            memory.begin() + (job.values.data() - memory.data()) + one.size, 0U);
  planned_by(kernels::plan_sort)(one, memory);
  sorting::Findings findings;
  for (std::size_t i = 0; i < one.size; ++i) findings.examine(job, i);
  EXPECT_EQ(findings.first_misplaced, sorting::Findings::none);
}

TEST(SplitSort, IsRight) {
  const CaseSorter split = planned_by(kernels::plan_split_sort);
  expect_sorted_around(split, {1, 64, 2 * 32768});
  expect_every_pattern_sorted(split, 301);
  expect_narrow_keys_sorted(split, {301});
}

TEST(Sort, PutsNegativeZeroBeforeZeroAndEveryNanLast) {
  TaskSystem tasks;
  std::vector<float> keys{-NAN, 0.0F, INFINITY, NAN, -0.0F, -INFINITY, 0.0F, -1};
  Words indices{0, 1, 2, 3, 4, 5, 6, 7};
  tasks.wait(workloads::sort_by_key<float>(tasks, keys, keys, indices, indices));
  EXPECT_THAT(indices, ElementsAre(5, 7, 4, 1, 6, 2, 3, 0));
  EXPECT_TRUE(std::signbit(keys[2]) && !std::signbit(keys[3]) && std::isnan(keys[6]) && std::signbit(keys[7]));
}

TEST(Sort, RunsTwiceAtOnceAfterItsDependenciesUnderEveryVariant) {
  Words source = SortCase{.size = 35'000}.input();
  std::vector<std::int32_t> expected(source.begin(), source.end());
  std::ranges::sort(expected);
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 3, .check_deps = true});
    std::vector<std::int32_t> keys(source.size());
    std::array outputs{keys, keys};
    Event filled = tasks.event();
    const Launch first = workloads::sort<std::int32_t>(tasks, keys, outputs[0], {.after = {filled}});
    const Launch second = workloads::sort<std::int32_t>(tasks, keys, outputs[1], {.after = {filled}});
    const Launch empty = workloads::sort<float>(tasks, {}, {}, {.after = {filled}});
    EXPECT_EQ(empty.status(), Status::pending);
    std::ranges::copy(source, keys.begin());
    filled.set();
    tasks.wait(first);
    tasks.wait(second);
    EXPECT_TRUE(outputs[0] == expected && outputs[1] == expected);
    EXPECT_EQ(tasks.missing_edges(), 0);
  }
}

TEST(Sort, FailsAndKeepsTheKeysIfOneIsWiderThanPromised) {
  TaskSystem tasks;
  for (const unsigned key_bits : {3, 20}) {
    Words keys{5, 1 << 20, 2};
    EXPECT_THAT([&] { tasks.wait(workloads::sort_narrow(tasks, keys, keys, key_bits)); },
                ThrowsMessage<std::invalid_argument>(HasSubstr("but one has 21")));
    EXPECT_THAT(keys, ElementsAre(5, 1 << 20, 2));
  }
}

TEST(Sort, RefusesArraysThatDoNotFitTogether) {
  TaskSystem tasks;
  Words memory(40);
  const auto at = [&](std::size_t first, std::size_t size = 10) { return std::span(memory).subspan(first, size); };
  const auto expect_refused = [&](const SortJob& job, const char* cause) {
    EXPECT_THAT([&] { static_cast<void>(kernels::plan_sort(job, 1)); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(cause)));
  };
  expect_refused({at(0), at(10, 9)}, "room for 9");
  expect_refused({at(0), at(9)}, "keys partly overlap");
  expect_refused({at(0), at(0), at(10, 5), at(10, 5)}, "10 keys but 5 values");
  expect_refused({at(0), at(10), at(10), at(20)}, "keys and values overlap");
  expect_refused({at(0), at(10), at(20), at(0)}, "keys and values overlap");
  expect_refused({.keys = at(0), .sorted_keys = at(0), .key_bits = 0}, "not 0");
  expect_refused({.keys = at(0), .sorted_keys = at(0), .key_bits = 33}, "not 33");
  expect_refused({.keys = at(0), .sorted_keys = at(0), .type = KeyType::int32, .key_bits = 8}, "unsigned");
  EXPECT_THROW(workloads::sort_by_key(tasks, at(0), at(0), {}, {}), std::invalid_argument);
}

TEST(SortRows, AreRightUnderEveryVariant) {
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2, .check_deps = true});
    workloads::Context context{tasks};
    for (const std::uint64_t size : {0, 1, 1021}) expect_right_sort_rows(size, context);
    EXPECT_EQ(tasks.missing_edges(), 0);
  }
}

TEST(SortRows, CheckFindsDisorderALostKeyAndInstability) {
  const Words keys{7, 3, 7};
  const Words values{0, 1, 2};
  const auto passes = [&](Words sorted_keys, Words sorted_values) {
    const SortJob job{keys, sorted_keys, std::span(values).first(sorted_values.size()), sorted_values};
    sorting::Findings findings;
    for (std::size_t i = 0; i < keys.size(); ++i) findings.examine(job, i);
    return findings.first_misplaced == sorting::Findings::none && findings.hash_difference == 0;
  };
  EXPECT_TRUE(passes({3, 7, 7}, {1, 0, 2}));
  EXPECT_FALSE(passes({7, 3, 7}, {}));
  EXPECT_FALSE(passes({3, 3, 7}, {}));
  EXPECT_FALSE(passes({3, 7, 7}, {1, 2, 0}));
  EXPECT_FALSE(passes({3, 7, 7}, {0, 1, 2}));
}

TEST(SortCommand, SortsFiles) {
  TaskSystem tasks;
  workloads::Context context{tasks};
  expect_files_sorted(context);
}

TEST(SortCommand, NamesTheCauseAndKeepsTheEarlierOutput) {
  TaskSystem tasks;
  workloads::Context context{tasks};
  const ScratchFolder folder;
  folder.write("keys", "2\n1\n");
  folder.write("values", "1\n2\n3\n");
  folder.write("sorted", "earlier");
  const auto expect_refused = [&](const std::map<std::string, std::string>& options, const char* cause) {
    EXPECT_THAT([&] { run_sort_command(folder, context, options); },
                ThrowsMessage<workloads::InputError>(HasSubstr(cause)));
    EXPECT_EQ(folder.read("sorted"), "earlier");
    EXPECT_EQ(folder.file_count(), 3);
  };
  expect_refused({{"--values", folder.path("values")}}, "needs --values-output");
  expect_refused({{"--values", folder.path("values")}, {"--values-output", folder.path("moved")}}, "has 3 values");
  expect_refused({{"--values-output", folder.path("./sorted")}}, "cannot both write");
  expect_refused({{"--values", folder.path("sorted")}, {"--values-output", "-"}, {"--values-type", "real"}},
                 "--values-type: there is no type 'real'");
  folder.write("values", "0.5\n2\n");
  expect_refused({{"--values", folder.path("values")}, {"--values-output", "-"}}, "(--values-type takes int32");
  expect_refused({{"--values-type", "float"}}, "needs --values");
  expect_refused({{"--algorithm", "bubble"}}, "tuned or split, not 'bubble'");
  expect_refused({{"--type", "int64"}}, "int64");
}

TEST(SortCommand, KeepsTheEarlierKeysIfTheValuesCannotBeWritten) {
  TaskSystem tasks;
  workloads::Context context{tasks};
  const ScratchFolder folder;
  folder.write("keys", "2\n1\n");
  folder.write("sorted", "earlier");
  {
    const FileSizeLimit below_a_header(64);
    EXPECT_THROW(run_sort_command(folder, context, {{"--values-output", folder.path("moved.npy")}}),
                 workloads::InputError);
  }
  EXPECT_EQ(folder.read("sorted"), "earlier");
  EXPECT_EQ(folder.file_count(), 2);
}

}  // namespace
}  // namespace weft::testing
