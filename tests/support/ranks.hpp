#pragma once

#include "base/function_ref.hpp"
#include "sparserec/context.hpp"

namespace sparserec::testing {

/// Runs `work(rank, context)` on two threads, whose contexts make them a cluster.
void on_two_ranks(FunctionRef<void(int, const Context&)> work);

}  // namespace sparserec::testing
