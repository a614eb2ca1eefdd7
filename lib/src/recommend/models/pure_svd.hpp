// What hybrid-svd shares with pure-svd.
#pragma once

#include "recommend/model_definition.hpp"

namespace sparserec::models::pure_svd {

ModelDefinition definition();

/// R D^−scaling
SparseMatrix scaled_positives(const Settings& settings, const TrainingData& data,
                              const Context& context);

}  // namespace sparserec::models::pure_svd
