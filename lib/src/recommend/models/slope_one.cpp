// slope-one: how much more one item is rated than another (Lemire and Maclachlan 2005).
//
//   predictor  r_ui = the user's mean + the mean of d_ij over their items j that share a rater
//              with i
//              d_ij = the mean of r_vi − r_vj over the users v who rated both
//   cost       O(Σ (a user's ratings)²) time, and a number for each pair that shares a rater

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "linalg/csr.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/outliers.hpp"
#include "recommend/sizes.hpp"
#include "similarity/caps.hpp"

namespace sparserec::models::slope_one {
namespace {

/// Running means for the items that get a term.
class ItemMeans {
 public:
  explicit ItemMeans(Index items) : cells_(items) {}

  /// Gives each of the row's items the term `minuend` − its value.
  void add(float minuend, SparseRow row) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      Cell& cell = cells_[row.indices[j]];
      if (cell.count++ == 0) reached_.push_back(row.indices[j]);
      cell.sum += double{minuend} - row.values[j];
    }
  }

  /// The means, which last until the next call. It then starts afresh.
  SparseRow take() {
    items_.swap(reached_);
    reached_.clear();
    std::ranges::sort(items_);
    means_.clear();
    for (const Index item : items_) {
      const Cell cell = std::exchange(cells_[item], {});
      means_.push_back(static_cast<float>(cell.sum / cell.count));
    }
    return {items_, means_};
  }

 private:
  struct Cell {
    double sum = 0;
    Index count = 0;
  };
  std::vector<Cell> cells_;
  std::vector<Index> reached_;
  std::vector<Index> items_;
  std::vector<float> means_;
};

float mean_of(SparseRow row) {
  return static_cast<float>(std::accumulate(row.values.begin(), row.values.end(), 0.0) /
                            row.size());
}

class SlopeOneScorer final : public Scorer {
 public:
  explicit SlopeOneScorer(const StoredModel& model)
      : differences_(
            model.arrays.sparse("differences", model.catalogue.items, model.catalogue.items)) {}

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const override {
    const float mean = mean_of(query.rated);
    for (std::size_t i = 0; i < items.size(); ++i) {
      double sum = 0;
      std::size_t count = 0;
      const auto add = [&](std::optional<float> d) {
        sum += d.value_or(0);
        count += d.has_value();
      };
      // The shorter of the two leads, so that a long history does not slow each of its predictions.
      if (const SparseRow row = differences_.row(items[i]); row.size() < query.rated.size()) {
        for (std::size_t j = 0; j < row.size(); ++j) {
          if (find_entry(query.rated, row.indices[j])) add(row.values[j]);
        }
      } else {
        for (const Index other : query.rated.indices) add(difference(items[i], other));
      }
      ratings[i] = count == 0 ? no_estimate : static_cast<float>(mean + sum / count);
    }
  }

  // d is antisymmetric, so the history's own rows hold every term.
  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    ItemMeans means(differences_.rows);
    for (std::size_t q = 0; q < queries.size(); ++q) {
      const float mean = mean_of(queries[q].rated);
      for (const Index item : queries[q].rated.indices) means.add(mean, differences_.row(item));
      const SparseRow scores = means.take();
      sinks[q]->offer(scores.indices, scores.values);
    }
  }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    const SparseRow rated = query.rated;
    const double linked = std::ranges::count_if(
        rated.indices, [&](Index other) { return difference(item, other).has_value(); });
    Explanation explanation;
    for (std::size_t j = 0; j < rated.size(); ++j) {
      const std::optional<float> d = difference(item, rated.indices[j]);
      explanation.terms.push_back(
          {rated.indices[j], double{rated.values[j]} / rated.size() + (d ? *d / linked : 0)});
    }
    return explanation;
  }

 private:
  /// In a row that lacks m columns, column j stands at most m places before place j.
  std::optional<float> difference(Index i, Index j) const {
    const SparseRow row = differences_.row(i);
    const std::size_t first = j - std::min<std::size_t>(j, differences_.columns - row.size());
    const std::size_t end = std::min<std::size_t>(j + 1, row.size());
    const auto at = find_entry({row.indices.subspan(first, end - first)}, j);
    return at ? std::optional(row.values[first + *at]) : std::nullopt;
  }

  SparseView differences_;
};

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data);
  return n.by_user() + n.by_item() +
         std::max(n.transposing(), rated_product(settings, data, data.items()).peak);
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const SparseMatrix ratings =
      cap_rows(copy_of(data.rated().matrix(), context), max_history(settings));
  const SparseMatrix by_item = transpose(ratings, context);
  PerWorker<ItemMeans> scratch(context);
  const auto compare = [&](Index item, Block block) {
    ItemMeans& means = scratch.get(block, data.items());
    const SparseRow raters = by_item.row(item);
    for (std::size_t v = 0; v < raters.size(); ++v) {
      means.add(raters.values[v], ratings.row(raters.indices[v]));
    }
    return means.take();
  };
  Arrays arrays;
  arrays.put("differences",
             compute_rows(data.items(), data.items(), {}, context, compare, "slope-one"));
  return arrays;
}

}  // namespace

ModelDefinition definition() {
  return {.name = "slope-one",
          .summary = "Mean differences between the ratings of pairs of items",
          .task = Task::ratings,
          .explains = Explains::everyone,
          .parameters = {max_history_parameter()},
          .memory = memory,
          .train = train,
          .open = open_as<SlopeOneScorer>};
}

}  // namespace sparserec::models::slope_one
