#include "execution/observer.hpp"

#include "platform/log.hpp"

#include <weft/detail/tool_failures.hpp>

#include <array>
#include <cstdio>

namespace weft::detail {
namespace {

constinit std::atomic<std::size_t> failed_observers{0};

}  // namespace

void Observers::give_up(Entry& entry, const std::exception& error) noexcept {
  if (entry.has_failed.exchange(true)) return;
  ++failed_observers;
  std::array<char, 1024> text{};  // There may be no memory.
  std::snprintf(text.data(), text.size(), "%s stops here: %s", entry.observer->title(), error.what());
  log_.write(LogLevel::error, text.data());
}

std::size_t tool_failures() noexcept { return failed_observers.load(); }

}  // namespace weft::detail
