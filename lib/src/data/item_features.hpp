// What models take from the items' metadata. A label, such as a genre or a tag, is one term of its
// field. Free text, such as a title, gives a term for each word.
#pragma once

#include <optional>
#include <string>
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

struct FieldLabels {
  std::vector<std::string> names;  ///< As they first appear.
  SparseMatrix of_items;           ///< items × labels: how often each item has each.
};

/// Of a field's values, one for each item.
FieldLabels labels_in(const Texts& values);
/// From a field `year`, or a title that ends like "(1995)".
std::optional<double> item_year(const ItemMetadata& metadata, Index item);

/// items × terms, by TF-IDF. A row has length 1, or is empty if its item has no features.
SparseMatrix item_features(const Settings& settings, const Ratings& ratings,
                           const Context& context);

/// About the most bytes that item_features and the transpose of its result take.
double feature_memory(const Ratings& ratings);

}  // namespace sparserec
