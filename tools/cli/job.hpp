// This process as one of several that a launcher such as mpirun started.
#pragma once

#include <cstdint>
#include <optional>

#include "sparserec/cluster.hpp"

namespace sparserec::cli {

/// Loads and starts MPI, but only if a launcher started more processes than this one.
void join_job();

/// Null for a process on its own.
Cluster* job_cluster();

/// Whether this process prints and writes files: the first of a job, or one on its own.
bool is_root_rank();

/// A count of users or of ratings, over all the processes.
std::uint64_t job_total(std::uint64_t own);

/// Waits for the other processes, and returns the failure that this one has to report.
std::optional<Error> leave_job(const std::optional<Error>& failure);

}  // namespace sparserec::cli
