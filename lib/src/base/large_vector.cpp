// All of this is only advice: where the kernel refuses it, pages come when they are first written.
#include "base/large_vector.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

#include "base/parallel.hpp"

namespace sparserec {
namespace {

constexpr std::size_t huge_page = 2 << 20;

/// The whole pages of this size.
std::span<char> pages_within(void* start, std::size_t bytes, std::size_t page) {
  if (std::align(page, page, start, bytes) == nullptr) return {};
  return {static_cast<char*>(start), bytes - bytes % page};
}

}  // namespace

void prefer_huge_pages(void* start, std::size_t bytes) {
  const std::span<char> pages = pages_within(start, bytes, huge_page);
  if (!pages.empty()) madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
}

void discard_pages(void* start, std::size_t bytes) {
  const std::span<char> pages = pages_within(start, bytes, sysconf(_SC_PAGESIZE));
  if (!pages.empty()) madvise(pages.data(), pages.size(), MADV_DONTNEED);
}

// Blocks end where huge pages do, so that no two threads wait for the same one.
void prefault(void* start, std::size_t bytes, const Context& context,
              FunctionRef<void(std::size_t, std::size_t)> then) {
  if (bytes < huge_page / 2) return then(0, bytes);
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % huge_page;
  parallel_for(context, lead + bytes, huge_page, [&](Block block) {
    const std::size_t begin = std::max(block.begin, lead) - lead;
    const std::size_t end = block.end - lead;
    const std::span<char> pages =
        pages_within(static_cast<char*>(start) + begin, end - begin, sysconf(_SC_PAGESIZE));
    madvise(pages.data(), pages.size(), MADV_POPULATE_WRITE);
    then(begin, end);
  });
}

}  // namespace sparserec
