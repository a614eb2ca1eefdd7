// What item-knn and user-knn share: their parameters, and what those mean.
#pragma once

#include <cstddef>
#include <vector>

#include "recommend/model_definition.hpp"
#include "recommend/scorers/neighborhood.hpp"
#include "similarity/measure.hpp"
#include "sparserec/similarity.hpp"

namespace sparserec {

std::vector<Parameter> knn_parameters();

/// One model's rules for "auto", applied to the data.
struct KnnDefaults {
  double neighbors = 0;
  double stored = 0;
  double list_neighbors = 0;
  double list_shrinkage = 0;
};

void resolve_knn(Settings& settings, const TrainingData& data, const KnnDefaults& defaults);

inline bool knn_uses_counts(const Settings& settings) {
  return settings.text("counts") != "ignore";
}

/// The centres c_ui of explicit ratings. `between` says whose mean `center=mean` takes.
Arrays fit_knn_center(const Settings& settings, const TrainingData& data, Between between,
                      const Context& context);

/// How ratings are predicted. It borrows the centres.
struct KnnRatings {
  KnnRatings(const Settings& settings, const Baseline& center);

  /// r − c for each entry of a users × items matrix.
  std::vector<float> deviations(SparseView ratings, const Context& context) const;

  Measure measure;
  bool compares_deviations;  ///< Otherwise the measure compares the ratings themselves.
  std::size_t stored;
  NeighborMean mean;
};

/// How lists are made.
struct KnnLists {
  explicit KnnLists(const Settings& settings);

  Measure measure;
  std::size_t neighbors;
  float (*weight)(float count);  ///< What the measure sees of a count.
};

}  // namespace sparserec
