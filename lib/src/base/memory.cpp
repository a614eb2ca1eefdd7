#include "base/memory.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/cgroups.hpp"
#include "base/fail.hpp"
#include "base/matrix.hpp"
#include "base/parallel.hpp"
#include "base/ulimit.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

double memory_limit(const Context& context) {
  if (context.memory_limit > 0) return context.memory_limit;
  static const double available =
      std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                cgroup_limits().bytes});
  return std::min(available, ulimit_bytes(worker_count(context)));
}

double memory_left(const Context& context) { return memory_limit(context) - context.memory_held; }

Context holding(Context context, double bytes) {
  context.memory_held = static_cast<std::uint64_t>(std::min(context.memory_held + bytes, 1e19));
  return context;
}

void require_memory(const Context& context, double bytes, std::string_view task) {
  if (bytes <= memory_left(context)) return;
  fail(ErrorCode::out_of_memory, "{} needs about {}, and the memory limit is {}", task,
       format_bytes(context.memory_held + bytes), format_bytes(memory_limit(context)));
}

double sparse_bytes(double rows, double entries) {
  return sizeof(Offset) * rows + (sizeof(Index) + sizeof(float)) * entries;
}

double dense_bytes(double rows, double columns) {
  return sizeof(float) * rows * padded(static_cast<std::size_t>(columns));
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
