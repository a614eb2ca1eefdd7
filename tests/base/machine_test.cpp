#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <ctime>
#include <latch>
#include <thread>

#include "base/cgroups.hpp"
#include "base/parallel.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

/// Each block waits for the others, so the loop ends only if that many threads share it.
void meet(int threads, FunctionRef<void(Block)> then) {
  std::latch arrivals(threads);
  parallel_for({.threads = threads}, threads, 1, [&](Block block) {
    arrivals.arrive_and_wait();
    then(block);
  });
}

CgroupLimits limits_of(const std::vector<std::pair<std::string, std::string>>& files) {
  const Scratch root;
  for (const auto& [name, text] : files) {
    create_directories((root.path() / name).parent_path());
    root.write(name, text);
  }
  return cgroup_limits(root.path());
}

}  // namespace

TEST_CASE("the workers are OpenMP's, and the caller's own settings stay") {
  const int before = omp_get_max_threads();
  std::atomic<int> in_a_region = 0;
  meet(5,
       [&](Block block) { in_a_region += omp_get_thread_num() == static_cast<int>(block.worker); });
  CHECK(in_a_region == 5);
  CHECK(omp_get_max_threads() == before);
  CHECK(omp_in_parallel() == 0);
}

TEST_CASE("waiting threads sleep, within a loop and between loops") {
  const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  const auto processor_seconds = [&](FunctionRef<void()> work) {
    const std::clock_t start = std::clock();
    for (int loop = 0; loop < 30; ++loop) work();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  meet(2, [](Block) {});
  // Threads that spun through the pauses would use 1.2 s.
  CHECK(processor_seconds([&] {
          meet(2, [&](Block block) {
            if (block.worker == 1) pause();
          });
          pause();
        }) < 0.15);
}

TEST_CASE("a forked child has threads of its own") {
  meet(3, [](Block) {});
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    meet(3, [](Block) {});
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  meet(3, [](Block) {});
}

TEST_CASE("the tightest limit of any enclosing control group holds") {
  const CgroupLimits nested = limits_of({{"proc/self/cgroup", "0::/slurm/job:7/step\n"},
                                         {"sys/fs/cgroup/slurm/memory.max", "9000\n"},
                                         {"sys/fs/cgroup/slurm/cpu.max", "150000 100000\n"},
                                         {"sys/fs/cgroup/slurm/job:7/memory.max", "4000\n"},
                                         {"sys/fs/cgroup/slurm/job:7/step/memory.max", "max\n"},
                                         {"sys/fs/cgroup/slurm/job:7/step/cpu.max", "max 100000\n"},
                                         {"sys/fs/cgroup/other/memory.max", "1\n"}});
  CHECK(nested.bytes == 4000);
  CHECK(nested.cpus == 1.5);

  const CgroupLimits container =
      limits_of({{"proc/self/cgroup", "5:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n"},
                 {"sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  CHECK(container.bytes == 7000);
  CHECK(container.cpus == 2);

  const CgroupLimits none = limits_of({{"proc/self/cgroup", "3:cpu:/\n"},
                                       {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                                       {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}});
  CHECK((std::isinf(none.bytes) && std::isinf(none.cpus)));
}

}  // namespace sparserec::testing
