// Our OpenMP threads. A region for each loop would have them spin at its barriers, which on a busy
// machine takes the cores from the very threads that they wait for. So each calling thread gets one
// lasting region, whose members sleep between loops.
#pragma once

#include <cstddef>

#include "base/function_ref.hpp"

namespace sparserec {

/// Runs `work(0)` on the calling thread and `work(w)`, for each w below `workers`, on an OpenMP
/// thread if that is free before the caller has finished. So `work` must draw its tasks from a
/// common queue, and must not throw.
void run_on_team(std::size_t workers, FunctionRef<void(std::size_t worker)> work);

}  // namespace sparserec
