#include "base/memory.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/cgroups.hpp"
#include "base/fail.hpp"
#include "base/matrix.hpp"
#include "base/parallel.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {
namespace {

/// What a thread maps for its stack and its heap, all of which `ulimit -v` counts.
constexpr double mapped_per_thread = 72 << 20;

double resource_limit(auto resource) {
  rlimit given{};
  return getrlimit(resource, &given) == 0 && given.rlim_cur != RLIM_INFINITY ? given.rlim_cur
                                                                             : INFINITY;
}

/// What `ulimit -v` leaves beside the program, as it was when first asked.
double address_space() {
  static const double space = [] {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const double whole = resource_limit(RLIMIT_AS);
    return std::max(whole / 4, whole - pages * sysconf(_SC_PAGESIZE));
  }();
  return space;
}

}  // namespace

double memory_limit(const Context& context) {
  if (context.memory_limit > 0) return context.memory_limit;
  static const double available =
      std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                cgroup_limits().bytes, resource_limit(RLIMIT_DATA)});
  const double threads = mapped_per_thread * (worker_count(context) - 1);
  return std::min(available, std::max(address_space() / 4, address_space() - threads));
}

double affordable_threads() { return 1 + std::floor(address_space() / 3 / mapped_per_thread); }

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
