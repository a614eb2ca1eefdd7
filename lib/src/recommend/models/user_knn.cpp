// user-knn: what similar users think (Resnick et al. 1994; Herlocker et al. 1999).
//
//   predictor  r_ui = c_ui + Σ_v s_uv (r_vi − c_vi) / (reg + Σ_v s_uv), over the k most similar of
//              the other users v who have rated i
//   score      s_ui = Σ_v s_uv over those of u's k most similar users who have i
//   cost       O(ratings) to fit; O(Σ_i count_i) over the history's items for each query
//
// Users are compared when a query arrives. So no table of users × users exists, the nearest rater
// of any item can be found, and a new user is served exactly as a known one.

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "linalg/csr.hpp"
#include "recommend/decay.hpp"
#include "recommend/models/knn.hpp"
#include "recommend/outliers.hpp"
#include "recommend/sizes.hpp"
#include "similarity/caps.hpp"
#include "similarity/index.hpp"

namespace sparserec::models::user_knn {
namespace {

/// An index is built inside a query, which runs on its caller's thread alone.
const Context one_thread{.threads = 1};

/// Valid until this thread's next call.
SparseRow nearest_users(const SimilarityIndex& users, SparseRow history, std::optional<Index> self,
                        std::size_t count) {
  thread_local SimilarityIndex::Workspace workspace;
  thread_local Selector selector({});
  const RowScores scores = users.compare(history, workspace);
  if (self) scores.exclude(*self);
  selector = Selector({count});
  return selector.select(scores.values, scores.rows);
}

class RatingSide {
 public:
  explicit RatingSide(const StoredModel& model)
      : settings_(model.settings),
        knn_(model.settings, model.folder("center").baseline()),
        seen_(model.catalogue.seen) {}

  SparseRow nearest(const Query& query) const {
    std::call_once(built_, [&] { build(); });
    std::vector<float> values(query.rated.values.begin(), query.rated.values.end());
    if (knn_.compares_deviations) knn_.mean.deviations(query.rated, values.data());
    return nearest_users(*users_, {query.rated.indices, values}, query.user, knn_.stored);
  }

  void predict(const Query& query, std::span<const Index> items, std::span<float> ratings) const {
    const SparseRow similar = nearest(query);
    knn_.mean.predict_by_users(query.rated, similar, item_deviations_, items, ratings);
  }

 private:
  void build() const {
    SparseMatrix rated =
        filter_entries(seen_, one_thread, [&](Offset at) { return is_rated(seen_.values[at]); });
    std::vector<float> deviations = knn_.deviations(rated, one_thread);
    item_deviations_ = cap_rows(transpose(rated.view().with_values(deviations), one_thread),
                                max_raters(settings_));
    if (knn_.compares_deviations) rated.values = std::move(deviations);
    rated = cap_rows(std::move(rated), max_history(settings_));
    users_.emplace(cap_columns(std::move(rated), max_raters(settings_), one_thread), knn_.measure,
                   one_thread);
  }

  Settings settings_;
  KnnRatings knn_;
  SparseView seen_;
  mutable std::once_flag built_;
  mutable std::optional<SimilarityIndex> users_;
  mutable SparseMatrix item_deviations_;
};

class ListSide {
 public:
  explicit ListSide(const StoredModel& model)
      : settings_(model.settings),
        knn_(model.settings),
        decay_(model.decay()),
        catalogue_(model.catalogue) {
    if (decay_) decays_ = model.arrays.sparse("user.decays", catalogue_.users, catalogue_.items);
  }

  SparseRow nearest(const Query& query) const {
    std::call_once(built_, [&] { build(); });
    std::vector<float> values = decay_.weights(query);
    for (std::size_t j = 0; j < values.size(); ++j)
      values[j] *= knn_.weight(query.positive.values[j]);
    return nearest_users(*users_, {query.positive.indices, values}, query.user, knn_.neighbors);
  }

  void rank(const Query& query, ScoreSink& sink) const {
    thread_local Candidates candidates;
    const SparseRow similar = nearest(query);
    const RowScores votes = votes_.score(similar, candidates);
    std::vector<Index> items;
    std::vector<float> scores;
    for (std::size_t i = 0; i < votes.values.size(); ++i) {
      if (votes.values[i] < std::max(sink.threshold(), TopK::positive)) continue;
      items.push_back(votes.row(i));
      scores.push_back(votes.values[i]);
    }
    sink.offer(items, scores);
  }

 private:
  void build() const {
    positives_ = cap_rows(positive_entries(catalogue_.seen, catalogue_.interpretation, settings_,
                                           knn_.weight, one_thread),
                          max_history(settings_));
    std::vector<float> votes =
        map_values(positives_, one_thread, [&](Index user, Index item, float) {
          if (!decay_) return 1.0F;
          const auto place = find_entry(decays_.row(user), item);
          return place ? decays_.row(user).values[*place] : 1;
        });
    std::ranges::transform(positives_.values, votes, positives_.values.begin(), std::multiplies());
    // An item's cap limits whom it links. Every neighbour who has the item still votes for it.
    if (const std::size_t cap = max_raters(settings_); cap > 0) {
      users_.emplace(cap_columns(positives_, cap, one_thread), knn_.measure, one_thread);
    } else {
      users_.emplace(positives_, knn_.measure, one_thread);
    }
    positives_.values = std::move(votes);
    votes_ = ProductIndex(positives_, kernels::Formula::dot, kernels::plain_product, one_thread);
  }

  Settings settings_;
  KnnLists knn_;
  Decay decay_;
  SparseView decays_;
  Catalogue catalogue_;
  mutable std::once_flag built_;
  mutable std::optional<SimilarityIndex> users_;
  mutable SparseMatrix positives_;
  mutable ProductIndex votes_;
};

/// Each side indexes the model's histories when it is first asked, so the file holds them once.
class UserKnnScorer final : public Scorer {
 public:
  explicit UserKnnScorer(const StoredModel& model) : lists_(model) {
    if (model.catalogue.interpretation.is_explicit()) ratings_.emplace(model);
  }

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const override {
    ratings_->predict(query, items, ratings);
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    for (std::size_t q = 0; q < queries.size(); ++q) lists_.rank(queries[q], *sinks[q]);
  }

  bool similar_users(const Query& query, ScoreSink& sink) const override {
    const SparseRow similar = ratings_ ? ratings_->nearest(query) : lists_.nearest(query);
    sink.offer(similar.indices, similar.values);
    return true;
  }

  bool needs_histories() const override { return true; }

 private:
  std::optional<RatingSide> ratings_;
  ListSide lists_;
};

void resolve(Settings& settings, const TrainingData& data) {
  const double users = data.users();
  resolve_knn(settings, data,
              {.neighbors = 50,
               .stored = users,
               .list_neighbors = std::clamp(1.5 * std::sqrt(users), 30.0, 400.0),
               .list_shrinkage = 2});
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  Arrays arrays;
  if (data.interpretation().is_explicit()) {
    arrays.put_folder("center", fit_knn_center(settings, data, Between::users, context));
  }
  if (is_decaying(settings)) arrays.put("user.decays", data.positives(settings));
  return arrays;
}

/// Each side holds the entries by user and by item, and builds them from more copies.
double query_memory(const Settings& /*settings*/, const Sizes& n, Uses uses) {
  const double side =
      2 * n.by_user() + n.by_item() + 8 * n.entries + n.transposing() + 24 * n.users * n.threads;
  return (uses.ratings ? side : 0) + (uses.lists ? side : 0);
}

}  // namespace

ModelDefinition definition() {
  std::vector<Parameter> parameters = knn_parameters();
  parameters.push_back(max_raters_parameter());
  return {.name = "user-knn",
          .summary = "What the most similar users think",
          .task = Task::both,
          .decays = true,
          .parameters = std::move(parameters),
          .uses_counts = knn_uses_counts,
          .resolve = resolve,
          .memory =
              [](const Settings& settings, const TrainingData& data) {
                return is_decaying(settings) ? Sizes(data, settings).by_user() : 0;
              },
          .query_memory = query_memory,
          .train = train,
          .open = open_as<UserKnnScorer>};
}

}  // namespace sparserec::models::user_knn
