#pragma once

#include <cstddef>
#include <vector>

#include "sparserec/context.hpp"

namespace sparserec {

/// Has the kernel supply these pages now, on all threads, and as huge pages where it can.
void prefault(void* start, std::size_t bytes, const Context& context);

/// As `values.resize(size)`, whose page faults would otherwise all fall to one thread.
template <class T>
void resize_large(std::vector<T>& values, std::size_t size, const Context& context) {
  if (size > values.size()) {
    values.reserve(size);
    prefault(values.data() + values.size(), (size - values.size()) * sizeof(T), context);
  }
  values.resize(size);
}

}  // namespace sparserec
