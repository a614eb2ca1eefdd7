// Items as TF-IDF vectors of their metadata. A label, such as a genre or a tag, is one term of its
// field. Free text, such as a title, gives a term for each word.
#pragma once

#include <vector>

#include "base/settings.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

/// Adds `fields` and `language`.
std::vector<Parameter> with_feature_parameters(std::vector<Parameter> parameters);

/// Whether any item has any metadata.
bool has_features(const Ratings& ratings);

/// Throws unless the data has the fields that the settings choose, and something in them.
void require_features(const Settings& settings, const Ratings& ratings);

/// items × terms. A row has length 1, or is empty if its item has no features.
SparseMatrix item_features(const Settings& settings, const Ratings& ratings,
                           const Context& context);

/// About the most bytes that item_features and the transpose of its result take.
double feature_memory(const Ratings& ratings);

}  // namespace sparserec
