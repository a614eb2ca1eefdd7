#include <algorithm>
#include <cmath>

#include "sparserec/workbench/experiments.hpp"

namespace sparserec::workbench {

bool Comparison::is_miss() const {
  if (!target) return false;
  const double difference = ours.value - target->value;
  const double shortfall = metric == "rmse" || metric == "mae" ? difference : -difference;
  const bool is_close =
      (target->goal == "reach" ? shortfall : std::abs(shortfall)) <= target->tolerance;
  return !is_close;
}

std::optional<std::string> Comparison::status() const {
  if (!target) return std::nullopt;
  if (is_miss()) return "MISS";
  return target->goal == "reach" ? "reached" : "matched";
}

std::size_t Outcome::misses() const {
  return std::ranges::count_if(comparisons, &Comparison::is_miss);
}

std::vector<Record> comparison_records(const Outcome& outcome, const Spelling& spelling) {
  std::vector<Record> records;
  for (const Comparison& comparison : outcome.comparisons) {
    const RowOutcome& row = outcome.rows[comparison.row];
    const std::optional<Target>& target = comparison.target;
    records.push_back({{"name", row.name},
                       {"model", spelling(row.model)},
                       {"metric", comparison.metric},
                       {"value", comparison.ours.value},
                       {"low", number_or_null(comparison.ours.low)},
                       {"high", number_or_null(comparison.ours.high)},
                       {"published", target ? Value(target->value) : Value()},
                       {"goal", target ? Value(target->goal) : Value()},
                       {"tolerance", target ? Value(target->tolerance) : Value()},
                       {"verdict", comparison.status()},
                       {"seconds", row.seconds},
                       {"source", target ? Value(target->source) : Value()}});
  }
  return records;
}

Record experiment_record(const Experiment& experiment, const Outcome& outcome,
                         const Spelling& spelling) {
  return joined({{"experiment", experiment.name},
                 {"misses", outcome.misses()},
                 {"rows", comparison_records(outcome, spelling)}},
                outcome.run);
}

}  // namespace sparserec::workbench
