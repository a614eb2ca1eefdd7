#pragma once

#include <string>
#include <string_view>

#include "sparserec/context.hpp"

namespace sparserec {

/// In bytes: the caller's limit, or else the least that the machine, the control groups and
/// `ulimit` allow.
double memory_limit(const Context& context);

/// As many as take a third of the address space under `ulimit -v`.
double affordable_threads();

/// Refuses `task` if it needs more than the limit. Sizes are doubles so that they cannot overflow.
void require_memory(const Context& context, double bytes, std::string_view task);

/// Hands the heap's free pages back. Large arrays are mapped apart, and could not use them.
void release_free_memory();

/// "1.5 GB"
std::string format_bytes(double bytes);

}  // namespace sparserec
