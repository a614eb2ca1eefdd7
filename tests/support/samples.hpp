// Ratings and fitted models for tests.
#pragma once

#include <string_view>

#include "data/text/tf_idf.hpp"
#include "recommend/fitted_model.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

/// Ids are the row and column numbers. Item i gets the genre i mod 4 and a title.
Ratings ratings_of(SparseMatrix matrix, const ValueOptions& options = {});

/// The same events under ids that hold all of theirs.
Ratings widen(const Ratings& ratings, const Ids& users, const Ids& items);

/// 6,000 synthetic ratings of 200 users and 120 items, with latent tastes.
const Ratings& sample_ratings();

/// False for a model that needs a package which this build goes without.
inline bool is_available(const ModelDefinition& model) {
  return SPARSEREC_CHOLMOD != 0 || model.name != "hybrid-svd";
}

/// For a model that needs an order, that of the items stands in if there is none.
Ratings suited_to(const ModelDefinition& model, const Ratings& ratings);

/// On the ratings as suited_to gives them.
FittedModel fit_model(std::string_view spec, const Ratings& ratings, const Context& context = {});

/// The list of a known user, without what they have seen.
std::vector<Ranked> list_for(const FittedModel& model, Index user, std::size_t count);

/// The list of a new user, without what they have seen.
std::vector<Ranked> list_for(const FittedModel& model, SparseRow history, std::size_t count);

TfIdf tf_idf_of(std::span<const std::vector<std::string>> rows, const Context& context);

}  // namespace sparserec::testing
