#include "atax/bench/command.hpp"

#include "atax/bench/problem.hpp"
#include "atax/cpu_atax.hpp"
#include "support/launch_and_sync.hpp"

namespace weft::workloads::atax_workload {
namespace {

/// Text is read as double, which loses the least.
constexpr auto file_types = types_of<double, float>;

void compute_on_cpu(Context& context, Method method, const Array& a, const Array& x, Array& y) {
  TaskSystem& tasks = context.tasks;
  y.visit<float, double>([&]<class T>(std::span<T> result) {
    const CpuAtax<T> atax({a.values<T>(), x.values<T>(), result}, method, tasks.threads());
    launch_and_sync(tasks, [&] { atax.launch(tasks); });
  });
}

void run_on_files(const Arguments& arguments, Context& context, Method method, Compute compute) {
  const std::string& matrix = arguments.text("--matrix");
  const std::string& vector = arguments.text("--vector");
  require_separate_inputs(arguments, "--matrix", "--vector");
  OutputFile output(arguments.text("--output"));
  const Array a = read_array(matrix, {.types = file_types, .type = wanted_type(arguments), .rank = 2});
  const Array x =
      read_array(vector, {.types = file_types, .type = a.type(), .rank = 1, .column = wanted_column(arguments)});
  if (x.size() != a.shape()[1]) {
    throw InputError(a.name() + " is " + shape_text(a.shape()) + ", so the vector needs " +
                     std::to_string(a.shape()[1]) + " values, one for each column; " + x.name() + " has " +
                     std::to_string(x.size()));
  }
  Array y(a.type(), {x.size()});
  compute(context, method, a, x, y);
  write_array(output, y);
}

std::optional<std::uint64_t> dataset_size(const Arguments& arguments) {
  if (!arguments.has("--dataset")) return std::nullopt;
  for (const std::string other : {"--size", "--columns", "--fill"}) {
    if (arguments.has(other)) throw InputError("--dataset sets the shape and the values, so it takes no " + other);
  }
  return dataset_of(arguments, "--dataset").side;
}

}  // namespace

Command::Run command_with(Compute compute, const MakeBenchmark& make_cuda) {
  return [=](const Arguments& arguments, Context& context, std::ostream& out) {
    const Method method = method_named(arguments.text("--algorithm"));
    const bool compares = arguments.has("--compare");
    for (const std::string file : {"--matrix", "--vector", "--output"}) {
      if (compares && arguments.has(file)) throw InputError("--compare makes its own input, and takes no " + file);
      if (!compares && !arguments.has(file)) throw InputError(file + " is required, unless you ask for --compare");
    }
    if (compares && arguments.has("--column")) throw InputError("--column is for --vector");
    if (compares) return compare(arguments, context, make_cuda, out);
    if (arguments.has("--up-to")) throw InputError("--up-to is for --compare");
    run_on_files(arguments, context, method, compute);
    return true;
  };
}

void add_to(Registry& registry) {
  const std::vector<Algorithm> algorithms{{"tuned"}, {"atomic", true}};
  registry.tests.push_back({
      .name = "atax",
      .summary = "y = Aᵀ(A·x), reading A once",
      .size_unit = "rows",
      .types = {"float", "double"},
      .takes_fill = true,
      .options = {{"--columns", "Of the matrix. Default: as many as rows"},
                  {"--dataset", "mini, small, standard, large or extralarge, with the filling timed apart"}},
      .implied_size = dataset_size,
      .cpu = {algorithms, {4000, 8000}, {1500}, cpu_maker()},
      .cuda = {algorithms, {4000, 8000, 12000}, {4000}},
  });
  registry.commands.push_back({
      .name = "atax",
      .summary = "Multiply a vector by a matrix and then by its transpose",
      .example = "weft atax --matrix A.npy --vector x.txt -o y.txt",
      .options =
          {
              {"--matrix", "A, as .npy or text"},
              {"--vector", "x, with a value for each column of A"},
              {"-o,--output", "The file for y: .npy, or else text"},
              type_option(file_types),
              column_option("--vector"),
              {"--algorithm", "tuned, or atomic (a thread for each row)", "tuned"},
              {.names = "--compare",
               .help = "In place of files: time serial, OpenMP, oneTBB and weft on both devices over the datasets",
               .is_flag = true},
              {"--up-to", "The last dataset of --compare: mini, small, standard, large or extralarge"},
          },
      .files = inputs_and_output({"--matrix", "--vector"}),
      // The CPU reads a matrix once, as sending it to a GPU would, and is then done.
      .prefers_cpu = [](const Arguments& arguments) { return !arguments.has("--compare"); },
      .cpu = command_with(compute_on_cpu, nullptr),
  });
}

}  // namespace weft::workloads::atax_workload
