#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace sparserec {

/// A cache line, and the widest vector that the kernels use.
inline constexpr std::size_t alignment = 64;

/// Asks for huge pages, which are quicker both to supply and to look up at random.
void prefer_huge_pages(void* start, std::size_t bytes);

template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class Other>
  AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* const start = ::operator new(count * sizeof(T), std::align_val_t{alignment});
    prefer_huge_pages(start, count * sizeof(T));
    return static_cast<T*>(start);
  }
  void deallocate(T* values, std::size_t /*count*/) {
    ::operator delete(values, std::align_val_t{alignment});
  }
  bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, AlignedAllocator<T>>;

}  // namespace sparserec
