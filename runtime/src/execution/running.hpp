#pragma once

#include "execution/lane.hpp"
#include "execution/scope.hpp"

namespace weft::detail {

/// Runs work that the thread has found, then each successor that comes within `scope`.
void run_work(Lane& lane, const Work& work, const Scope& scope) noexcept;

}  // namespace weft::detail
