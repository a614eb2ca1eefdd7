#include "base/memory.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/fail.hpp"

namespace sparserec {
namespace {

double available_memory() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  // Control groups, versions 2 and 1. With no limit the first holds "max", which is not a number.
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace

double memory_limit(const Context& context) {
  static const double available = available_memory();
  return context.memory_limit > 0 ? static_cast<double>(context.memory_limit) : available;
}

void require_memory(const Context& context, double bytes, std::string_view task) {
  if (bytes <= memory_limit(context)) return;
  fail(ErrorCode::out_of_memory, "{} needs about {}, and the memory limit is {}", task,
       format_bytes(bytes), format_bytes(memory_limit(context)));
}

void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace sparserec
