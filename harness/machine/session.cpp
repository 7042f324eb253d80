#include "machine/session.hpp"

#include "interface/errors.hpp"
#include "machine/affinity.hpp"
#include "machine/environment.hpp"
#include "machine/gpus.hpp"

#include <system_error>

namespace weft::harness {
namespace {

TaskSystem start(const Options& options) {
  undo_openmp_binding();
  try {
    return TaskSystem(options);
  } catch (const std::invalid_argument& error) {
    throw workloads::InputError(error.what());
  } catch (const std::system_error& error) {
    throw workloads::InputError(std::string(error.what()) + "; ask for fewer with --threads");
  }
}

}  // namespace

Session::Session(const Options& options, workloads::DeviceKind device)
    : tasks_(start(options)),
      gpu_(device == workloads::DeviceKind::cuda ? open_gpu(tasks_) : nullptr),
      context_{.tasks = tasks_, .gpu = gpu_.get()} {}

Options with_variant(Options options, Variant variant) {
  options.variant = variant;
  return options;
}

Options without_trace_summary(Options options) {
  if (!options.log_level && !variable("WEFT_LOG_LEVEL")) options.log_level = LogLevel::warn;
  return options;
}

}  // namespace weft::harness
