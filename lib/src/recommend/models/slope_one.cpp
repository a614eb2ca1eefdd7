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

  /// Appends the means as a row, and starts afresh.
  void move_to(SparseMatrix& matrix) {
    std::ranges::sort(reached_);
    for (const Index item : reached_) {
      const Cell cell = std::exchange(cells_[item], {});
      matrix.indices.push_back(item);
      matrix.values.push_back(static_cast<float>(cell.sum / cell.count));
    }
    matrix.offsets.push_back(matrix.entries());
    reached_.clear();
  }

 private:
  struct Cell {
    double sum = 0;
    Index count = 0;
  };
  std::vector<Cell> cells_;
  std::vector<Index> reached_;
};

float mean_of(SparseRow row) {
  return static_cast<float>(std::accumulate(row.values.begin(), row.values.end(), 0.0) /
                            row.size());
}

class SlopeOneScorer final : public Scorer {
 public:
  explicit SlopeOneScorer(SparseView differences) : differences_(differences) {}

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const override {
    const float mean = mean_of(query.rated);
    for (std::size_t i = 0; i < items.size(); ++i) {
      double sum = 0;
      std::size_t count = 0;
      for (const Index other : query.rated.indices) {
        const std::optional<float> d = difference(items[i], other);
        sum += d.value_or(0);
        count += d.has_value();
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
      SparseMatrix scores;
      means.move_to(scores);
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

double memory(const Settings& /*settings*/, const TrainingData& data) {
  const double pairs = entry_pairs(row_sizes(data.rated().matrix()));
  return 8 * data.shape().entries + 24 * std::min(pairs, std::pow(data.shape().items, 2));
}

/// Each part is freed as it is copied, since together they are as large as the model.
SparseMatrix concatenate(std::vector<SparseMatrix> parts, Index size) {
  SparseMatrix whole{size, size};
  for (SparseMatrix& slot : parts) {
    const SparseMatrix part = std::move(slot);
    for (const Offset end : std::span(part.offsets).subspan(1)) {
      whole.offsets.push_back(whole.entries() + end);
    }
    whole.indices.insert(whole.indices.end(), part.indices.begin(), part.indices.end());
    whole.values.insert(whole.values.end(), part.values.begin(), part.values.end());
  }
  return whole;
}

Arrays train(const Settings& /*settings*/, const TrainingData& data, const Context& context) {
  const SparseView ratings = data.rated().matrix();
  const SparseMatrix by_item = transpose(ratings, context);
  const std::size_t grain = row_grain(by_item, 4096);
  std::vector<SparseMatrix> parts(block_count(data.items(), grain));
  PerWorker<ItemMeans> scratch(context);
  const auto compare_block = [&](Block block) {
    ItemMeans& means = scratch.get(block, data.items());
    for (Index item = block.begin; item < block.end; ++item) {
      const SparseRow raters = by_item.row(item);
      for (std::size_t v = 0; v < raters.size(); ++v) {
        means.add(raters.values[v], ratings.row(raters.indices[v]));
      }
      means.move_to(parts[block.number]);
    }
  };
  parallel_for(context, data.items(), grain, compare_block, "slope-one");

  Arrays arrays;
  arrays.put("differences", concatenate(std::move(parts), data.items()));
  return arrays;
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const Index items = model.catalogue.items;
  return std::make_unique<SlopeOneScorer>(model.arrays.sparse("differences", items, items));
}

}  // namespace

ModelDefinition definition() {
  return {.name = "slope-one",
          .summary = "Mean differences between the ratings of pairs of items",
          .task = Task::ratings,
          .explains = Explains::everyone,
          .memory = memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::slope_one
