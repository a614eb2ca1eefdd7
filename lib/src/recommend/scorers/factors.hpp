// s_ui = μ + b_u + b_i + p_u · q_i: the scorer of every model that learns factors. Models differ in
// how they train, and in how they fold a new history in.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/matrix.hpp"
#include "recommend/model_definition.hpp"

namespace sparserec {

/// Either vector of biases may be empty. With no `users`, every query is folded in.
struct Factors {
  double mean = 0;
  std::vector<float> user_biases;
  std::vector<float> item_biases;
  Matrix users;
  Matrix items;
};

/// The item side of Factors, in training or in a stored model.
struct ItemFactors {
  static ItemFactors of(const Factors& factors) {
    return {factors.mean, factors.item_biases, factors.items};
  }
  static ItemFactors open(const StoredModel& model);

  /// μ + b_i
  double base(Index item) const { return mean + (biases.empty() ? 0 : biases[item]); }
  /// r − μ − b_i for each of a history's ratings.
  std::vector<float> residuals(SparseRow rated) const;

  double mean = 0;
  std::span<const float> biases;
  MatrixView vectors;
};

/// Finds b_u and p_u for a history, with the items held fixed.
class FoldIn {
 public:
  using Terms = std::vector<Explanation::Term>;

  virtual ~FoldIn() = default;

  /// Writes p_u into `vector`, a padded row of zeros, and returns b_u.
  virtual float fold_in(const Query& query, std::span<float> vector) const = 0;

  /// Each history item's part of b_u + p_u · q_i, if that is linear in the history.
  virtual std::optional<Terms> terms(const Query& /*query*/, Index /*item*/) const {
    return std::nullopt;
  }
};

/// Replaces the users' biases and vectors with their folded-in histories.
void fold_in_users(const FoldIn& fold_in, const TrainingData& data, const Context& context,
                   Factors& factors);

Arrays store_factors(Factors factors, const Context& context);

/// Unless the model explains everyone, a known user's stored vector is not their folded-in history.
std::unique_ptr<Scorer> factor_scorer(const StoredModel& model, std::unique_ptr<FoldIn> fold_in);

/// A ModelDefinition::open, for a FoldIn that is constructed from the stored model.
template <class Kind>
std::unique_ptr<Scorer> open_with_fold_in(const StoredModel& model) {
  return factor_scorer(model, std::make_unique<Kind>(model));
}

}  // namespace sparserec
