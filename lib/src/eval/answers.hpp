// What a model, or another program, says to the questions of one fold.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "eval/protocol.hpp"
#include "eval/tally.hpp"
#include "metrics/metric.hpp"

namespace sparserec {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// As Protocol::predict and Protocol::recommend give them. A kind that was not given is empty.
struct Answers {
  std::vector<Prediction> estimates;
  Lists lists;
  double fit_seconds = 0;
  double test_seconds = 0;
};

/// About what judging a fold holds beside a model and its training data: the whole ratings, the
/// test part, the answers, and `tallies` of them.
double judging_memory(const Fold& fold, Uses wanted, std::size_t list_length, std::size_t tallies);

/// Fits on the protocol's training part, and gives the kinds of answer that are wanted. `memo` may
/// be null.
Answers fit_and_ask(const Recipe& recipe, const Protocol& protocol, Uses wanted,
                    std::size_t list_length, SvdMemo* memo, const Context& context);

// Metrics of the answers to a protocol, whoever gave them.
Measurement measure(const Metric& metric, std::span<const Prediction> estimates,
                    const Protocol& protocol, const Context& context);
Measurement measure(const Metric& metric, const Lists& lists, const Protocol& protocol,
                    const Context& context);
/// Nothing if the answers are not of the metric's kind.
std::optional<Measurement> measure(const Metric& metric, const Answers& answers,
                                   const Protocol& protocol, const Context& context);

/// Throws if no list could be judged. `part` is "test" or "validation".
void require_relevant_items(const Protocol& protocol, std::string_view part,
                            const Context& context);

}  // namespace sparserec
