// A model by indices: its scorer, with the fallbacks, filters and clipping that all models share.
// Evaluation and the public Model both answer through it.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/lazy.hpp"
#include "recommend/labels.hpp"
#include "recommend/recipe.hpp"
#include "recommend/shortlist.hpp"
#include "sparserec/recommendations.hpp"

namespace sparserec {

struct ListRequest {
  Query query;
  Filter filter;
  std::optional<std::uint64_t> tie_seed;
};

/// The items that may be listed for anyone, prepared for many requests.
struct Assortment {
  ItemSet allowed;
  std::vector<Index> fillers;  ///< The same, in the order of the fallback list.
  Scorer::Rank rank;           ///< If the scorer is faster among them alone.
};

class FittedModel {
 public:
  /// Resolves, trains and opens. Refuses a model that would not fit in memory.
  static FittedModel fit(Recipe recipe, const TrainingData& data, const Context& context);

  /// Opens what training on this data has yielded.
  static FittedModel of(const Settings& settings, const Arrays& trained, const TrainingData& data);

  /// Opens everything that a model is: what fit() makes, and what a file holds.
  explicit FittedModel(Arrays arrays, const Context& context = {.threads = 1});

  const Arrays& arrays() const { return arrays_; }
  const Recipe& recipe() const { return recipe_; }
  const Ids& users() const { return users_; }
  const Ids& items() const { return items_; }
  /// One for each item, or none.
  const Texts& titles() const { return titles_; }
  std::string_view title(Index item) const { return titles_.empty() ? "" : titles_[item]; }
  const StoredLabels& labels() const { return labels_; }
  const Catalogue& catalogue() const { return catalogue_; }
  const Scorer& scorer() const { return *scorer_; }
  bool predicts_ratings() const { return baseline_.has_value(); }

  /// The query of a user among the model's ids. For `no_index` it is empty.
  Query query(Index user, QueryStorage& storage) const { return catalogue_.query(user, storage); }
  /// The same, followed by any events that were added to the storage.
  Query query_with_added(Index user, QueryStorage& storage) const;
  /// What an event of a history would be in the training data. Throws if it could not be there.
  float history_value(std::string_view item, std::optional<float> given) const;

  /// Clipped to the scale. The baseline answers, flagged, where the model cannot.
  std::vector<Prediction> predict(const Query& query, std::span<const Index> items) const;

  /// The scores that lists are sorted by. Where the model has none, flagged: the baseline for a
  /// model of ratings; else popularity if the query gives nothing to go on; else 0.
  std::vector<Prediction> score(const Query& query, std::span<const Index> items) const;

  /// A list for each request, best first. Popular items fill what the model leaves, flagged.
  /// It runs on the calling thread; batches of scorer().batch_size() are the fastest.
  std::vector<std::vector<Ranked>> recommend(std::span<const ListRequest> requests,
                                             std::size_t count,
                                             const Assortment* among = nullptr) const;
  Assortment assortment(ItemSet allowed) const;
  /// The scorer's best for lists of `count`, unless they are so long that memory matters more.
  std::size_t batch_size(std::size_t count) const;

 private:
  /// The share of users who have the item, and do not dislike it; or the scorer's fallback score.
  float share(Index item) const;
  std::span<const Index> fallback_order() const;
  /// What would fill a short `list` to `count`, with their shares as scores.
  std::vector<Ranked> fillers(const ListRequest& request, const Assortment* among,
                              std::size_t count, std::span<const Ranked> list) const;
  /// Of all the unseen items that the model would list.
  float find_lowest_score(const ListRequest& request) const;

  Arrays arrays_;
  Recipe recipe_;
  Ids users_;
  Ids items_;
  Texts titles_;
  StoredLabels labels_;
  Catalogue catalogue_;
  Recipe::Evidence evidence_;
  std::optional<Baseline> baseline_;
  std::shared_ptr<const Scorer> scorer_;
  std::span<const float> fallback_scores_;
  std::vector<Index> by_fallback_score_;
  Lazy<Time> end_of_log_;
};

/// Throws ErrorCode::unsupported unless the recipe predicts ratings from such feedback.
void require_ratings(const Recipe& recipe, const Interpretation& interpretation);

/// Throws ErrorCode::unsupported on a cluster, naming the models that run there, unless this does.
void require_cluster_support(const Recipe& recipe, const Context& context);
/// Throws ErrorCode::out_of_memory, naming the models that would fit, unless this one does.
void require_room(const Recipe& recipe, const TrainingData& data, const Context& context);

}  // namespace sparserec
