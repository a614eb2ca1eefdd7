// content: the items whose features are most like those of the user's own items (Rocchio 1971;
// Pazzani and Billsus 2007). It needs no rating of the items that it scores.
//
//   profile  p_u = Σ_j w_uj x_j, scaled to length 1, where x_j is item j's TF-IDF vector and w_uj
//            is 1 (or its decay), or −dislike for a disliked item
//   score    s_ui = the similarity of p_u and x_i
//   cost     O(metadata) to fit; a query visits the items that share a term with the profile

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "data/item_features.hpp"
#include "linalg/csr.hpp"
#include "recommend/decay.hpp"
#include "recommend/model_definition.hpp"
#include "similarity/product.hpp"

namespace sparserec::models::content {
namespace {

double sum_of(SparseRow row) { return std::accumulate(row.values.begin(), row.values.end(), 0.0); }

double dot(SparseRow few, SparseRow many) {
  double sum = 0;
  for (std::size_t i = 0; i < few.size(); ++i) {
    if (const auto at = find_entry(many, few.indices[i])) sum += few.values[i] * many.values[*at];
  }
  return sum;
}

struct Profile {
  std::vector<Index> terms;
  std::vector<float> values;  ///< Of length 1.
  double length = 0;          ///< Before that scaling.

  SparseRow row() const { return {terms, values}; }
};

class ContentScorer final : public Scorer {
 public:
  explicit ContentScorer(const StoredModel& model)
      : meaning_(model.catalogue.interpretation),
        similarity_(model.settings.text("similarity")),
        dislike_(model.settings.real("dislike")),
        decay_(model.decay()),
        features_(model.arrays.sparse("item.features", model.catalogue.items,
                                      model.arrays.vector<Index>("terms", 1)[0])),
        postings_(model.arrays.sparse("holders", features_.columns, features_.rows),
                  kernels::Formula::dot, kernels::plain_product, {.threads = 1}) {}

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    Candidates candidates;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      offer_similar(profile_of(queries[q]).row(), candidates, *sinks[q]);
    }
  }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    const double length = profile_of(query).length;
    if (similarity_ != "cosine" || length == 0) return std::nullopt;
    Explanation explanation;
    const std::vector<float> weights = weights_of(query);
    for (std::size_t j = 0; j < query.seen.size(); ++j) {
      const Index source = query.seen.indices[j];
      const double similarity = dot(features_.row(item), features_.row(source));
      explanation.terms.push_back({source, weights[j] * similarity / length});
    }
    return explanation;
  }

  bool similar_items(Index item, ScoreSink& sink) const override {
    Candidates candidates;
    offer_similar(features_.row(item), candidates, sink);
    return true;
  }

 private:
  /// w, for each item that was seen.
  std::vector<float> weights_of(const Query& query) const {
    const std::vector<float> decays = decay_.weights(query);
    auto next = decays.begin();
    return mapped(query.seen.values,
                  [&](float value) { return meaning_.is_disliked(value) ? -dislike_ : *next++; });
  }

  Profile profile_of(const Query& query) const {
    std::vector<std::pair<Index, float>> parts;
    const std::vector<float> weights = weights_of(query);
    for (std::size_t j = 0; j < query.seen.size(); ++j) {
      const float w = weights[j];
      const SparseRow x = features_.row(query.seen.indices[j]);
      for (std::size_t t = 0; w != 0 && t < x.size(); ++t) {
        parts.emplace_back(x.indices[t], w * x.values[t]);
      }
    }
    std::ranges::sort(parts);
    Profile profile;
    for (const auto& [term, value] : parts) {
      if (profile.terms.empty() || profile.terms.back() != term) {
        profile.terms.push_back(term);
        profile.values.push_back(0);
      }
      profile.values.back() += value;
    }
    profile.length = std::sqrt(dot(profile.row(), profile.row()));
    if (profile.length == 0) return {};
    for (float& value : profile.values) value /= profile.length;
    return profile;
  }

  /// Items with nothing in common with `unit` are not offered.
  void offer_similar(SparseRow unit, Candidates& candidates, ScoreSink& sink) const {
    const RowScores cosines = postings_.score(unit, candidates);
    std::vector<Index> items;
    std::vector<float> scores;
    for (std::size_t i = 0; i < cosines.values.size(); ++i) {
      if (cosines.values[i] <= 0) continue;
      items.push_back(cosines.row(i));
      scores.push_back(std::min(cosines.values[i], 1.0F));
    }
    if (similarity_ == "euclidean") {
      for (float& score : scores) score = 1 / (1 + std::sqrt(2 - 2 * score));
    } else if (similarity_ == "pearson") {
      const double sum = sum_of(unit);
      for (std::size_t i = 0; i < items.size(); ++i) {
        scores[i] = correlation(scores[i], sum, sum_of(features_.row(items[i])));
      }
    }
    sink.offer(items, scores);
  }

  /// Over all the terms, of two unit vectors with these sums. It is 0 if either is constant.
  float correlation(double cosine, double a, double b) const {
    const double n = features_.columns;
    const double variances = (1 - a * a / n) * (1 - b * b / n);
    if (variances < 1e-6) return 0;
    return std::clamp((cosine - a * b / n) / std::sqrt(variances), -1.0, 1.0);
  }

  Interpretation meaning_;
  std::string similarity_;
  float dislike_;
  Decay decay_;
  SparseView features_;
  ProductIndex postings_;
};

void resolve(Settings& settings, const TrainingData& data) {
  require_features(settings, data.all());
}

double memory(const Settings& /*settings*/, const TrainingData& data) {
  return feature_memory(data.all());
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  SparseMatrix features = item_features(settings, data.all(), context);
  Arrays arrays;
  arrays.put("terms", std::vector<Index>{features.columns});
  arrays.put("holders", transpose(features, context));
  arrays.put("item.features", std::move(features));
  return arrays;
}

}  // namespace

ModelDefinition definition() {
  return {.name = "content",
          .summary = "Items with the genres, tags and words of the user's own, rated or not",
          .task = Task::lists,
          .explains = Explains::everyone,
          .scores_unrated_items = true,
          .decays = true,
          .parameters = with_feature_parameters(
              {{.name = "similarity",
                .domain = one_of({"cosine", "euclidean", "pearson"}),
                .default_value = "cosine",
                .help = "compares an item's features with a profile, or with another item's"},
               {.name = "dislike",
                .domain = reals(0, 1),
                .default_value = "0",
                .search = linear_range(0, 1),
                .help = "a disliked item's features are taken from the profile at this weight"}}),
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open_as<ContentScorer>};
}

}  // namespace sparserec::models::content
