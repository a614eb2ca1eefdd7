// Data and results in words.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sparserec/evaluate.hpp"
#include "sparserec/recommendations.hpp"
#include "sparserec/tune.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

/// How a front end writes the options that a message names.
using Spelling = std::function<std::string(const Message&)>;
/// As in `skip_lines=2`.
inline std::string with_keywords(const Message& message) { return message; }

/// "explicit ratings from 1 to 5; 4 and up are liked"
std::string describe(const Interpretation& interpretation);

/// How the ratings were read, what was assumed and what was merged, a line each. No doubts.
std::vector<Message> reading_notices(const Ratings& ratings);
/// Why a list is short, or holds popular items.
std::vector<Message> list_notices(const Recommendations& list);
std::vector<Message> tuning_notices(const Split& split, const Tuning& tuning);

/// The models as the user named them, and for the other results their names.
std::vector<std::string> result_labels(const Evaluation& evaluation,
                                       std::vector<std::string> typed);
/// "split holdout:test=0.2: 20000 test ratings in 1 fold"
std::string describe_split(const Evaluation& evaluation);
/// After a cut in time: how many users were new, and the share of repeats.
std::string describe_test_users(const Evaluation& evaluation);
/// Half the interval's width, on its wider side. NaN if there is no interval.
double margin_of(const Interval& interval);
/// A sentence for each winner.
std::vector<std::string> describe_winners(const Evaluation& evaluation,
                                          const std::vector<std::string>& labels);

}  // namespace sparserec::workbench
#pragma GCC visibility pop
