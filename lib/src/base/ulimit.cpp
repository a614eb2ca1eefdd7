#include "base/ulimit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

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

double ulimit_bytes(std::size_t threads) {
  static const double data = resource_limit(RLIMIT_DATA);
  const double left = address_space() - mapped_per_thread * (threads - 1);
  return std::min(data, std::max(address_space() / 4, left));
}

double ulimit_threads() { return 1 + std::floor(address_space() / 3 / mapped_per_thread); }

}  // namespace sparserec
