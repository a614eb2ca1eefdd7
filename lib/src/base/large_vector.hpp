// Filling fresh memory costs more in page faults than in writes, and a container takes them all on
// the thread that makes it.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include "base/buffer.hpp"
#include "base/function_ref.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// Has the kernel supply these pages now, on all threads.
/// `then` gets each range of the bytes while it is in cache.
void prefault(
    void* start, std::size_t bytes, const Context& context,
    FunctionRef<void(std::size_t begin, std::size_t end)> then = [](std::size_t, std::size_t) {});

/// Hands back the pages within bytes that will not be read again.
void discard_pages(void* start, std::size_t bytes);

// A vector cannot grow without writing. But its room, once filled, can be appended to it. The
// standard does not promise that; libstdc++ makes it a copy onto itself, which the C library skips.
#if defined(__GLIBCXX__) && !defined(_GLIBCXX_DEBUG) && !defined(_GLIBCXX_SANITIZE_VECTOR)
inline constexpr bool can_append_room = true;
#else
inline constexpr bool can_append_room = false;
#endif

/// As `values.resize(size)`, with the work shared among the threads.
template <class T, class Allocator>
void resize_large(std::vector<T, Allocator>& values, std::size_t size, const Context& context) {
  if (size <= values.size()) return values.resize(size);
  values.reserve(size);
  prefer_huge_pages(values.data(), values.capacity() * sizeof(T));
  T* const room = values.data() + values.size();
  const std::size_t count = size - values.size();
  if constexpr (can_append_room && std::is_trivially_copyable_v<T> &&
                std::is_same_v<Allocator, std::allocator<T>>) {
    prefault(room, count * sizeof(T), context, [&](std::size_t begin, std::size_t end) {
      std::uninitialized_value_construct(room + begin / sizeof(T), room + end / sizeof(T));
    });
    values.insert(values.end(), room, room + count);
  } else {
    prefault(room, count * sizeof(T), context);
    values.resize(size);
  }
}

template <class T>
std::vector<T> large_vector(std::size_t size, const Context& context) {
  std::vector<T> values;
  resize_large(values, size, context);
  return values;
}

}  // namespace sparserec
