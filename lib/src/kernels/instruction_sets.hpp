#pragma once

#include "base/function_ref.hpp"

namespace sparserec::kernels {

/// Runs `body` once for each instruction set that this build and this processor share, with every
/// kernel forced to it. The choice is global to the process, so this is for tests and benchmarks.
void for_each_instruction_set(FunctionRef<void()> body);

}  // namespace sparserec::kernels
