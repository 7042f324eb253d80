#include "machine/affinity.hpp"

#include "machine/environment.hpp"

#include <sched.h>

#include <array>

namespace weft::harness {
namespace {

/// One set holds 1024 CPUs, and the kernel refuses a mask that is shorter than its own.
constinit std::array<cpu_set_t, 16> first_cpus{};

void note_first_cpus(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  sched_getaffinity(0, sizeof first_cpus, first_cpus.data());
}

// The loader calls this before it initialises any shared library.
[[gnu::used, gnu::section(".preinit_array")]] constexpr auto before_libraries = &note_first_cpus;

}  // namespace

void undo_openmp_binding() {
  if (variable("OMP_PROC_BIND") || variable("OMP_PLACES") || variable("GOMP_CPU_AFFINITY") ||
      variable("KMP_AFFINITY")) {
    sched_setaffinity(0, sizeof first_cpus, first_cpus.data());
  }
}

}  // namespace weft::harness
