#include "observers/observer.hpp"

#include "core.hpp"

namespace weft::detail {

Observers::Observers(Core& core, const Settings& settings, const Log& log) : log_(log) {
  if (!settings.trace.empty()) all_.push_back(make_tracer(core.id, settings, log));
  if (settings.check_deps) all_.push_back(make_dependency_check(core, log, missing_edges));
  if (auto ranges = make_nvtx_ranges()) all_.push_back(std::move(ranges));
}

void Observers::give_up(const std::exception& error) noexcept {
  if (has_failed_.exchange(true)) return;
  log_.write(LogLevel::error, "tracing and checking of dependencies stop here, for this reason:");
  log_.write(LogLevel::error, error.what());
}

}  // namespace weft::detail
