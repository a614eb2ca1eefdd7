// sparserec_scale FILE SPEC METRIC [SPLIT]: one run from file to metric. It reports the time, the
// part of it in which one thread worked alone, and the longest wait that Ctrl-C could have met.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <ctime>

#include "base/parallel.hpp"
#include "sparserec/evaluate.hpp"
#include "sparserec/read.hpp"
#include "stopwatch.hpp"

namespace {

double cpu_seconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

/// Threads sleep when they have no work, so this is how long the others worked, on average.
double parallel_seconds(std::size_t threads) {
  const double others =
      cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
  return threads > 1 ? others / (threads - 1) : 0;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) return 2;
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_poll = Clock::now();
  std::chrono::duration<double> longest_wait{};
  const sparserec::Context context{.cancelled = [&] {
    const Clock::time_point now = Clock::now();
    longest_wait = std::max<std::chrono::duration<double>>(longest_wait, now - last_poll);
    last_poll = now;
    return false;
  }};

  sparserec::ModelResult result;
  const double seconds = sparserec::bench::seconds_of([&] {
    const sparserec::Split folds =
        split(read_ratings(argv[1], {}, context), argc > 4 ? argv[4] : "holdout", context);
    result = evaluate(folds, {{argv[2]}, {argv[3]}}, context).results[0];
  });
  fmt::print(R"({{"seconds": {}, "quality": {}, "fit": {}, "serial": {}, "longest_wait": {}}})",
             seconds, result.metrics[0].mean.value, result.fit_seconds,
             seconds - parallel_seconds(worker_count(context)), longest_wait.count());
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
