#include "files/draft_name.hpp"
#include "program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

namespace {

/// The next file to be opened would get the number of a closed stream, and with it all that is meant for that stream.
/// Its stand-in can be neither read nor written, not even by a name such as /dev/stdin.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_PATH);
  }
}

}  // namespace

int main(int argc, char** argv) {
  occupy_closed_streams();
  weft::workloads::remove_drafts_on_signals();
  std::signal(SIGXFSZ, SIG_IGN);  // A file past `ulimit -f` is then an error with a message, like a full disk.
  const weft::harness::Console console{.out = std::cout,
                                       .err = std::cerr,
                                       .out_is_terminal = isatty(STDOUT_FILENO) == 1,
                                       .err_is_terminal = isatty(STDERR_FILENO) == 1};
  return weft::harness::run_program(weft::workloads::built_in_workloads(), {argv + 1, argv + argc}, console);
}
