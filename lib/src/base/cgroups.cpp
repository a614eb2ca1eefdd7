#include "base/cgroups.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace sparserec {
namespace {

/// The number in this place of a file. "No limit" is written as "max" or as −1.
double limit_in(const std::filesystem::path& path, int place = 0) {
  std::ifstream file(path);
  double number = 0;
  for (int i = 0; i <= place; ++i) file >> number;
  return file && number > 0 ? number : INFINITY;
}

void tighten(CgroupLimits& limits, const std::filesystem::path& group) {
  for (const char* const name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    limits.bytes = std::min(limits.bytes, limit_in(group / name));
  }
  // With no quota the ratio is infinite or NaN, and fmin passes over both.
  limits.cpus =
      std::fmin(limits.cpus, limit_in(group / "cpu.max") / limit_in(group / "cpu.max", 1));
  limits.cpus = std::fmin(
      limits.cpus, limit_in(group / "cpu.cfs_quota_us") / limit_in(group / "cpu.cfs_period_us"));
}

}  // namespace

// A line is "ID:CONTROLLERS:PATH", with no controllers in version 2. In a container the mount may
// start below the top of the path, and then its own files hold the limits.
CgroupLimits cgroup_limits(const std::filesystem::path& root) {
  CgroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    tighten(limits, group);
    for (const std::filesystem::path& name : std::filesystem::path(path).relative_path())
      tighten(limits, group /= name);
  }
  return limits;
}

}  // namespace sparserec
