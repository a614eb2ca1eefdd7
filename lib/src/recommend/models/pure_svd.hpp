// What hybrid-svd shares with pure-svd.
#pragma once

#include "recommend/model_definition.hpp"

namespace sparserec {

ModelDefinition pure_svd_model();

/// R D^−scaling
SparseMatrix scaled_positives(const Settings& settings, const TrainingData& data,
                              const Context& context);

}  // namespace sparserec
