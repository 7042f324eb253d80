#include "saxpy/bench/command.hpp"

#include "files/array.hpp"
#include "interface/errors.hpp"
#include "support/launch_and_sync.hpp"

#include <weft/workloads/saxpy.hpp>

#include <cmath>

namespace weft::workloads::axpy {
namespace {

float factor_of(const Arguments& arguments) {
  const auto a = static_cast<float>(arguments.real("-a"));
  if (!std::isfinite(a)) throw InputError("-a must be in the range of a float, not '" + arguments.text("-a") + "'");
  return a;
}

}  // namespace

Command::Run on_files(Launch (*launch)(Context&, float a, const Operands&)) {
  return [launch](const Arguments& arguments, Context& context, std::ostream& /*out*/) {
    const float a = factor_of(arguments);
    require_separate_inputs(arguments, "--x", "--y");
    OutputFile output(arguments.text("--output"));
    const ArrayRequest floats{
        .types = types_of<float>, .rank = 1, .allows_non_finite = true, .column = wanted_column(arguments)};
    const Array x = read_array(arguments.text("--x"), floats);
    Array y = read_array(arguments.text("--y"), floats);
    if (x.size() != y.size()) {
      throw InputError("x and y must have one length, but " + x.name() + " has " + std::to_string(x.size()) +
                       " values and " + y.name() + " has " + std::to_string(y.size()));
    }
    launch_and_sync(context.tasks,
                    [&] { launch(context, a, {x.values<float>(), y.values<float>(), y.values<float>()}); });
    write_array(output, y);
    return true;
  };
}

Command saxpy_command() {
  return {
      .name = "saxpy",
      .summary = "Compute a·x + y on the vectors in two files",
      .example = "weft saxpy -a 2 --x x.npy --y y.txt -o result.npy",
      .options = {{.names = "-a", .help = "The factor", .is_required = true},
                  {.names = "--x", .help = "A .npy or text file, or - for standard input", .is_required = true},
                  {.names = "--y", .help = "Another of the same length", .is_required = true},
                  column_option("both files"),
                  {.names = "-o,--output",
                   .help = "A .npy or text file, or - for standard output",
                   .is_required = true}},
      .files = inputs_and_output({"--x", "--y"}),
      // The CPU is done with the arrays in less time than it takes to stage them for a GPU.
      .prefers_cpu = [](const Arguments& /*arguments*/) { return true; },
      .cpu = on_files([](Context& context, float a, const Operands& all) {
        return saxpy(context.tasks, a, all.x, all.y, all.result);
      }),
  };
}

}  // namespace weft::workloads::axpy
