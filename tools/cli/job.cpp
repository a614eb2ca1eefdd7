#include "job.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "sparserec/build_info.hpp"

namespace sparserec::cli {
namespace {

std::optional<Cluster> cluster;

bool is_one_of_several() {
  const auto exceeds_one = [](const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr && std::strtol(value, nullptr, 10) > 1;
  };
  return exceeds_one("OMPI_COMM_WORLD_SIZE") || exceeds_one("PMI_SIZE") ||
         (std::getenv("PMIX_RANK") != nullptr && exceeds_one("SLURM_STEP_NUM_TASKS"));
}

std::unique_ptr<Transport> open_transport() {
  const std::filesystem::path path =
      std::filesystem::canonical("/proc/self/exe").parent_path() / SPARSEREC_MPI_LIBRARY;
  // Open MPI's own plug-ins look for its symbols among the global ones.
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const open = library != nullptr ? dlsym(library, "sparserec_open_mpi") : nullptr;
  if (open == nullptr) {
    throw Error(ErrorCode::unsupported,
                fmt::format("running under mpirun needs sparserec's MPI component ({}). Install "
                            "Open MPI, and build again",
                            dlerror()));
  }
  return std::unique_ptr<Transport>(reinterpret_cast<decltype(&sparserec_open_mpi)>(open)());
}

/// Every process repeats the work on the items, so they must all round alike.
void require_one_kind_of_process() {
  const std::string kind = fmt::format("{} ({})", version(), instruction_set());
  const std::vector<char> other = cluster->exchange<char>(cluster->turns().back(), kind);
  if (std::ranges::equal(kind, other)) return;
  throw Error(ErrorCode::unsupported,
              fmt::format("one process runs sparserec {}, and another {}. Use machines of one kind",
                          kind, std::string_view(other.data(), other.size())));
}

}  // namespace

void join_job() {
  if (!is_one_of_several()) return;
  cluster.emplace(open_transport());
  if (cluster->size() == 1) {
    throw Error(ErrorCode::unsupported,
                "the launcher started several processes, but MPI does not connect them. Use the "
                "mpirun of the MPI that sparserec was built with, or srun --mpi=pmix");
  }
  if (!is_root_rank() && std::freopen("/dev/null", "w", stdout) == nullptr) {
    throw Error(ErrorCode::io, "cannot open /dev/null");
  }
  require_one_kind_of_process();
}

Cluster* job_cluster() { return cluster ? &*cluster : nullptr; }

bool is_root_rank() { return !cluster || cluster->number() == 0; }

std::uint64_t job_total(std::uint64_t own) {
  double total = own;
  if (cluster) cluster->sum(std::span(&total, 1));
  return static_cast<std::uint64_t>(total);
}

std::optional<Error> leave_job(const std::optional<Error>& failure) {
  if (!cluster) return failure;
  std::optional<Error> first = cluster->finish(failure);
  if (!is_root_rank()) first.reset();
  cluster.reset();
  return first;
}

}  // namespace sparserec::cli
