#pragma once

#include <stdexcept>

namespace weft::workloads {

/// The user's mistake: a bad flag, file or value. The message names the cause, and the program exits with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown while a benchmark is set up, when its row cannot run here. The row reads SKIPPED, with the message.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace weft::workloads
