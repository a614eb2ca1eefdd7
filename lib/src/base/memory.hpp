#pragma once

#include <string>
#include <string_view>

#include "sparserec/context.hpp"

namespace sparserec {

/// In bytes: the caller's limit, or else the least that the machine, the control groups and
/// `ulimit` allow.
double memory_limit(const Context& context);

/// The limit, less what is held already.
double memory_left(const Context& context);
/// The context for work that is done while `bytes` more stay in memory.
Context holding(Context context, double bytes);

/// Refuses `task` if it needs more than is left. Sizes are doubles so that they cannot overflow.
void require_memory(const Context& context, double bytes, std::string_view task);

/// Of a SparseMatrix, and of a Matrix with its padding.
double sparse_bytes(double rows, double entries);
double dense_bytes(double rows, double columns);

/// Hands the heap's free pages back. Large arrays are mapped apart, and could not use them.
void release_free_memory();

/// "1.5 GB"
std::string format_bytes(double bytes);

}  // namespace sparserec
