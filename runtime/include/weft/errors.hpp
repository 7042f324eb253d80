#pragma once

#include <stdexcept>

namespace weft {

/// What a cancelled launch, and every launch that depends on it, fails with.
class Cancelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The `Cancelled` of a timeout. The message says what the launch was still waiting for.
class TimedOut : public Cancelled {
 public:
  using Cancelled::Cancelled;
};

/// Thrown by a wait that could never return. The message lists the cycle, one step a line.
class Deadlock : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace weft
