#include "program.hpp"

#include <unistd.h>

#include <csignal>
#include <iostream>

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file past `ulimit -f` is then an error with a message, like a full disk.
  const weft::harness::Console console{.out = std::cout,
                                       .err = std::cerr,
                                       .out_is_terminal = isatty(STDOUT_FILENO) == 1,
                                       .err_is_terminal = isatty(STDERR_FILENO) == 1};
  return weft::harness::run_program(weft::workloads::built_in_workloads(), {argv + 1, argv + argc}, console);
}
