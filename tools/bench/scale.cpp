// sparserec_scale FILE SPEC METRIC: one run from file to metric. It reports the longest wait that
// Ctrl-C could have met.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "sparserec/evaluate.hpp"
#include "sparserec/read.hpp"
#include "stopwatch.hpp"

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
    const sparserec::Split folds = split(read_ratings(argv[1], {}, context), "holdout", context);
    result = evaluate(folds, {{argv[2]}, {argv[3]}}, context).results[0];
  });
  fmt::print(R"({{"seconds": {}, "quality": {}, "longest_wait": {}}})", seconds,
             result.metrics[0].mean.value, longest_wait.count());
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
