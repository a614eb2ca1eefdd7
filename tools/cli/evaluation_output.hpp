#pragma once

#include <string>
#include <vector>

#include "output.hpp"
#include "sparserec/evaluate.hpp"

namespace sparserec::cli {

/// Null for NaN.
Value bound(double value);
std::string checksum_text(std::uint64_t checksum);

/// What it takes to get the same digits again, besides the split and the SPECs.
Record run_record(const std::string& source, const DataRecord& data, const Context& context);
Record evaluation_record(const Evaluation& evaluation);

/// The models as the user named them, and for the other results their names.
std::vector<std::string> result_labels(const Evaluation& evaluation,
                                       std::vector<std::string> typed);
/// "split holdout:test=0.2: 20000 test ratings in 1 fold"
std::string describe_split(const Evaluation& evaluation);
/// Half the interval's width, on its wider side. NaN if there is no interval.
double margin_of(const Interval& interval);
/// A sentence for each winner.
std::vector<std::string> verdicts(const Evaluation& evaluation,
                                  const std::vector<std::string>& labels);
bool is_error_metric(const std::string& metric);

/// There is at least one, and all have the same names.
void print_records_csv(const std::vector<Record>& records);

void print_evaluation_csv(const Evaluation& evaluation);

void print_evaluation_table(const Evaluation& evaluation, const std::vector<std::string>& labels);

}  // namespace sparserec::cli
