#include "mpi/errors.hpp"

#include <weft/mpi.hpp>

#include <array>
#include <cstdio>
#include <utility>

namespace weft::detail {
namespace {

constinit thread_local ErrorTrap* innermost_trap = nullptr;

std::array<char, MPI_MAX_ERROR_STRING + 1> text_of(int code) noexcept {
  std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return text;
}

template <bool IsFatal>
// NOLINTNEXTLINE(readability-non-const-parameter,modernize-avoid-variadic-functions): the signature is MPI's.
void handle_error(MPI_Comm* communicator, int* code, ...) {
  if (innermost_trap != nullptr) {
    innermost_trap->note(*code);
  } else if (IsFatal) {
    std::fprintf(stderr, "a call of MPI failed, which ends the job: %s\n", text_of(*code).data());
    MPI_Abort(*communicator, 1);
  }
}

}  // namespace

void trap_errors_of(MPI_Comm communicator) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(communicator, &handler);
  const bool is_fatal = handler == MPI_ERRORS_ARE_FATAL;
  const bool is_standard = is_fatal || handler == MPI_ERRORS_RETURN;
  MPI_Errhandler_free(&handler);
  if (!is_standard) return;
  MPI_Comm_create_errhandler(is_fatal ? &handle_error<true> : &handle_error<false>, &handler);
  MPI_Comm_set_errhandler(communicator, handler);
  MPI_Errhandler_free(&handler);
}

ErrorTrap::ErrorTrap() noexcept : outer_(std::exchange(innermost_trap, this)) {}

ErrorTrap::~ErrorTrap() { innermost_trap = outer_; }

void throw_mpi_error(int code, const std::string& context) {
  int error_class = MPI_ERR_OTHER;
  MPI_Error_class(code, &error_class);
  throw mpi::Error(error_class, context + ": " + text_of(code).data());
}

}  // namespace weft::detail
