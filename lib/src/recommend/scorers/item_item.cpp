#include "recommend/scorers/item_item.hpp"

#include <algorithm>
#include <utility>

#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "recommend/scorers/sparse_sums.hpp"

namespace sparserec {
namespace {

class SparseItemItemScorer final : public Scorer {
 public:
  SparseItemItemScorer(SparseView weights, Decay decay) : weights_(weights), decay_(decay) {}

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    SparseSums sums(weights_.columns);
    for (std::size_t q = 0; q < queries.size(); ++q) {
      const SparseRow scores =
          sums.product({queries[q].positive.indices, decay_.weights(queries[q])}, weights_);
      sinks[q]->offer(scores.indices, scores.values);
    }
  }

  std::size_t batch_size() const override { return 128; }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    Explanation explanation;
    const std::vector<float> decays = decay_.weights(query);
    for (std::size_t j = 0; j < decays.size(); ++j) {
      const Index source = query.positive.indices[j];
      const SparseRow row = weights_.row(source);
      if (const auto at = find_entry(row, item))
        explanation.terms.push_back({source, decays[j] * row.values[*at]});
    }
    return explanation;
  }

  bool similar_items(Index item, ScoreSink& sink) const override {
    sink.offer(weights_.row(item).indices, weights_.row(item).values);
    return true;
  }

 private:
  SparseView weights_;
  Decay decay_;
};

class DenseItemItemScorer final : public Scorer {
 public:
  DenseItemItemScorer(MatrixView weights, std::span<const Index> items, Decay decay)
      : weights_(weights), items_(items), decay_(decay) {}

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    // Taking the whole batch's terms in the order of W's rows reads each row from memory once.
    struct Term {
      std::size_t row;
      std::size_t query;
      float decay;
    };
    std::vector<Term> terms;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      const std::vector<float> decays = decay_.weights(queries[q]);
      for (std::size_t j = 0; j < decays.size(); ++j) {
        if (const auto row = position(queries[q].positive.indices[j]))
          terms.push_back({*row, q, decays[j]});
      }
    }
    std::ranges::sort(terms, {}, &Term::row);
    Matrix sums(queries.size(), items_.size());
    for (const Term& term : terms) {
      kernels::add_scaled(term.decay, weights_.row(term.row), sums.row(term.query));
    }
    for (std::size_t q = 0; q < queries.size(); ++q) {
      const std::span<const float> scores = sums.row(q).first(items_.size());
      if (kernels::dot(scores, scores) > 0) sinks[q]->offer(items_, scores);
    }
  }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    Explanation explanation;
    const auto column = position(item);
    const std::vector<float> decays = decay_.weights(query);
    for (std::size_t j = 0; column && j < query.positive.size(); ++j) {
      if (const auto row = position(query.positive.indices[j])) {
        explanation.terms.push_back({items_[*row], decays[j] * weights_(*row, *column)});
      }
    }
    return explanation;
  }

  bool similar_items(Index item, ScoreSink& sink) const override {
    if (const auto row = position(item)) {
      sink.offer(items_, weights_.row(*row).first(items_.size()));
    }
    return true;
  }

 private:
  std::optional<std::size_t> position(Index item) const { return find_entry({items_}, item); }

  MatrixView weights_;
  std::span<const Index> items_;
  Decay decay_;
};

}  // namespace

std::unique_ptr<Scorer> item_item_scorer(SparseView weights, Decay decay) {
  return std::make_unique<SparseItemItemScorer>(weights, decay);
}

std::unique_ptr<Scorer> item_item_scorer(MatrixView weights, std::span<const Index> items,
                                         Decay decay) {
  return std::make_unique<DenseItemItemScorer>(weights, items, decay);
}

}  // namespace sparserec
