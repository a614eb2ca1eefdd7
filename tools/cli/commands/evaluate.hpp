// An experiment is a call of evaluate.
#pragma once

#include "command.hpp"
#include "sparserec/evaluate.hpp"

namespace sparserec::cli {

Command evaluate_command();

/// Checks the SPECs and the metrics, and reads the files of candidates and scores.
EvaluationOptions evaluation_options(const Call& call);

}  // namespace sparserec::cli
