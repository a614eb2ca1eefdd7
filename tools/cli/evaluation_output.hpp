#pragma once

#include <string>
#include <vector>

#include "output.hpp"
#include "sparserec/evaluate.hpp"

namespace sparserec::cli {

Record evaluation_record(const Evaluation& evaluation);

void print_evaluation_csv(const Evaluation& evaluation);

/// `labels` are the models as the user named them; with none, their names serve.
void print_evaluation_table(const Evaluation& evaluation, std::vector<std::string> labels);

}  // namespace sparserec::cli
