// The options that every front end offers: their names and help, and what their values mean.
#pragma once

#include <vector>

#include "sparserec/evaluate.hpp"
#include "sparserec/read.hpp"
#include "sparserec/tune.hpp"
#include "sparserec/workbench/option_values.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

std::vector<Option> options_of_running();
Context to_context(const OptionValues& given);

std::vector<Option> options_of_reading();
ReadOptions to_read_options(const OptionValues& given);

/// Those of load_split, besides the options of reading.
std::vector<Option> options_of_splitting();

std::vector<Option> options_of_evaluation();
/// Checks the SPECs and the metrics, and reads the files of candidates and scores.
EvaluationOptions to_evaluation_options(const OptionValues& given, const Context& context = {});

std::vector<Option> options_of_tuning();
/// The journal is in the cache unless one is named, and each trial gives a notice.
TuningOptions to_tuning_options(const OptionValues& given, const Context& context = {});

}  // namespace sparserec::workbench
#pragma GCC visibility pop
