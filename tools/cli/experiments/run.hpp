#pragma once

#include <map>
#include <string>
#include <vector>

#include "command.hpp"
#include "experiments/experiment.hpp"
#include "sparserec/evaluate.hpp"

namespace sparserec::cli {

struct RowOutcome {
  std::string model;                       ///< With every parameter resolved.
  std::map<std::string, Interval> values;  ///< For each of the experiment's metrics.
  double seconds = 0;
};

struct Outcome {
  std::vector<RowOutcome> rows;
  Record record;  ///< What it takes to get the same digits again.
};

/// Checks the SPECs and the metrics before it looks for the data. With --data it never downloads.
Outcome run_experiment(const Experiment& experiment, const Call& call);

}  // namespace sparserec::cli
