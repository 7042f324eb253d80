#include "execution/observer.hpp"

#include "platform/log.hpp"

namespace weft::detail {

void Observers::give_up(const std::exception& error) noexcept {
  if (has_failed_.exchange(true)) return;
  log_.write(LogLevel::error, "tracing and checking of dependencies stop here, for this reason:");
  log_.write(LogLevel::error, error.what());
}

}  // namespace weft::detail
