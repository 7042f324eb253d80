#pragma once

// How MPI's errors become exceptions.

#include <mpi.h>

#include <exception>
#include <string>

namespace weft::detail {

/// Gives the communicator an error handler that lets an ErrorTrap see errors. Outside a trap it acts like the standard
/// handler that it replaces. A handler of the program's own is left in place.
void trap_errors_of(MPI_Comm communicator);

/// For a scope, this thread's calls of MPI return their errors, and the first is noted even if its caller drops it.
class ErrorTrap {
 public:
  ErrorTrap() noexcept;
  ErrorTrap(const ErrorTrap&) = delete;
  ErrorTrap& operator=(const ErrorTrap&) = delete;
  ~ErrorTrap();

  void note(int code) noexcept {
    if (code_ == MPI_SUCCESS) code_ = code;
  }
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  ErrorTrap* outer_;
  int code_ = MPI_SUCCESS;
};

/// Throws the `mpi::Error` "`context`: MPI's text for `code`".
[[noreturn]] void throw_mpi_error(int code, const std::string& context);

}  // namespace weft::detail
