#pragma once

#include <cmath>
#include <filesystem>

namespace sparserec {

/// Infinite where there is none.
struct CgroupLimits {
  double cpus = INFINITY;
  double bytes = INFINITY;
};

/// The tightest limits of this process's control groups and of those above them, in version 1 or 2.
/// /proc and /sys are looked for under `root`.
CgroupLimits cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace sparserec
