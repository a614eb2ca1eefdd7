// Filling fresh memory costs more in page faults than in writes, and a container takes them all on
// the thread that makes it.
#pragma once

#include <cstddef>
#include <vector>

#include "base/buffer.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// Has the kernel supply these pages now, on all threads.
void prefault(void* start, std::size_t bytes, const Context& context);

/// Hands back the pages within bytes that will not be read again.
void discard_pages(void* start, std::size_t bytes);

/// As `values.resize(size)`, with the page faults shared among the threads.
template <class T, class Allocator>
void resize_large(std::vector<T, Allocator>& values, std::size_t size, const Context& context) {
  if (size > values.size()) {
    values.reserve(size);
    prefer_huge_pages(values.data(), values.capacity() * sizeof(T));
    prefault(values.data() + values.size(), (size - values.size()) * sizeof(T), context);
  }
  values.resize(size);
}

template <class T>
std::vector<T> large_vector(std::size_t size, const Context& context) {
  std::vector<T> values;
  resize_large(values, size, context);
  return values;
}

}  // namespace sparserec
