// What `ulimit -v` and `ulimit -d` allow. Infinite where they are not set.
#pragma once

#include <cstddef>

namespace sparserec {

/// The bytes that are left for data, beside so many threads.
double ulimit_bytes(std::size_t threads);

/// As many as take a third of the address space.
double ulimit_threads();

}  // namespace sparserec
