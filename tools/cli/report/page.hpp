#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "sparserec/evaluate.hpp"

namespace sparserec::cli {

/// One page of HTML that needs no other file and runs no script. It computes the first fold's
/// spectrum and, unless the models differ by rank or epochs, a sweep over ranks.
std::string report_page(const Call& call, const Split& split, const EvaluationOptions& options,
                        const Evaluation& evaluation, const std::vector<std::string>& labels);

}  // namespace sparserec::cli
