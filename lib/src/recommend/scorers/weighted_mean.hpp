// r_ui = Σ_j s_ij r_uj / Σ_j s_ij over all the other items j that u has rated: the scorer of the
// classic models, which differ in their similarities.
#pragma once

#include <span>
#include <vector>

#include "recommend/model_definition.hpp"

namespace sparserec {

class WeightedMeanScorer : public Scorer {
 public:
  explicit WeightedMeanScorer(const StoredModel& model);

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const final;
  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const final;
  std::optional<Explanation> explain(const Query& query, Index item) const final;
  bool similar_items(Index item, ScoreSink& sink) const final;

 private:
  /// The item's similarities, symmetric and from 0 to 1, with at least those of `others` that are
  /// not 0. They may live in `scratch`.
  virtual SparseRow similarities(Index item, std::span<const Index> others,
                                 std::vector<float>& scratch) const = 0;

  /// Calls `visit(j, s_ij, r_uj)` for the terms of one prediction.
  template <class Visit>
  void for_each_term(SparseRow rated, Index item, std::vector<float>& scratch,
                     const Visit& visit) const;

  Index items_;
  std::size_t max_history_;
  std::vector<Index> rated_items_;
  std::vector<Index> listed_items_;  // Those with the support that a list asks for.
};

/// `similarity`, as both classic models declare it.
Parameter classic_similarity_parameter();

}  // namespace sparserec
