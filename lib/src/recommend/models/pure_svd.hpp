// What hybrid-svd shares with pure-svd.
#pragma once

#include "recommend/model_definition.hpp"

namespace sparserec::models::pure_svd {

ModelDefinition definition();

/// Those of the plain projection, and their defaults.
std::vector<Parameter> projection_parameters();
void resolve_projection(Settings& settings, const TrainingData& data);

/// R D^−scaling
SparseMatrix scaled_positives(const Settings& settings, const TrainingData& data,
                              const Context& context);

}  // namespace sparserec::models::pure_svd
