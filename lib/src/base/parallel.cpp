#include "base/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <utility>

#include "base/cgroups.hpp"
#include "base/fail.hpp"
#include "base/team.hpp"
#include "base/ulimit.hpp"

namespace sparserec {
namespace {

constexpr int max_threads = 4096;

thread_local bool inside_loop = false;

/// Hands out a loop's blocks in order, and keeps the exception of the first that fails.
class BlockQueue {
 public:
  explicit BlockQueue(std::size_t blocks) : blocks_(blocks) {}

  void drain(FunctionRef<void(std::size_t)> run) noexcept {
    const bool was_inside = std::exchange(inside_loop, true);
    for (std::size_t number = next_++; number < blocks_; number = next_++) {
      try {
        run(number);
      } catch (...) {
        stop(number, std::current_exception());
      }
    }
    inside_loop = was_inside;
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void stop(std::size_t number, std::exception_ptr error) {
    next_ = blocks_;
    const std::lock_guard lock(mutex_);
    if (error_ && failed_ < number) return;
    failed_ = number;
    error_ = std::move(error);
  }

  std::size_t blocks_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex mutex_;
  std::size_t failed_ = 0;
  std::exception_ptr error_;
};

}  // namespace

std::size_t worker_count(const Context& context) {
  if (context.threads < 0 || context.threads > max_threads) {
    fail(ErrorCode::invalid_argument, "threads must be from 1 to {}, or 0 for all; got {}",
         max_threads, context.threads);
  }
  // Within the host's own parallel region, its rule on nesting holds.
  if (inside_loop || omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  if (context.threads > 0) return context.threads;
  static const double quota =
      std::getenv("OMP_NUM_THREADS") != nullptr ? max_threads : std::ceil(cgroup_limits().cpus);
  return std::min<double>(omp_get_max_threads(), std::min(quota, ulimit_threads()));
}

void parallel_for(const Context& context, std::size_t count, std::size_t grain,
                  FunctionRef<void(Block)> body, std::string_view task) {
  const std::size_t blocks = block_count(count, grain);
  const std::size_t workers = worker_count(context);
  const bool is_outermost = !inside_loop;
  BlockQueue queue(blocks);
  const auto work = [&](std::size_t worker) {
    queue.drain([&](std::size_t number) {
      const std::size_t begin = number * grain;
      if (is_outermost && worker == 0) checkpoint(context, {task, begin, count});
      body({begin, std::min(begin + grain, count), number, worker});
    });
  };
  if (workers == 1 || blocks <= 1) {
    work(0);
  } else {
    run_on_team(workers, work);
  }
  queue.rethrow();
  if (is_outermost) checkpoint(context, {task, count, count});
}

void checkpoint(const Context& context, const Progress& progress) {
  if (context.cancelled && context.cancelled()) fail(ErrorCode::cancelled, "cancelled");
  if (context.progress && !progress.task.empty()) context.progress(progress);
}

}  // namespace sparserec
