// Histories pass through the sparse products side by side, as the columns of a panel. Its width is
// fixed, so that a score is summed in the same order whether its query comes alone or in a batch.
//
// The low-rank term would cost as much again, were it not small: |p · w_i| ≤ ‖p‖‖w_i‖ rules most
// items out of a list unseen. The lists are exact.
#include "recommend/scorers/graph_filter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <list>
#include <mutex>
#include <utility>

#include "base/function_ref.hpp"
#include "kernels/products.hpp"
#include "kernels/vector.hpp"
#include "recommend/decay.hpp"

namespace sparserec {
namespace {

/// Two cache lines for each user and item: enough to hide the wait for a short row's first lines.
constexpr std::size_t width = 2 * line_floats;

using Lanes = std::array<float, width>;
using Histories = std::span<const SparseRow>;  // Items, with their decays.

constexpr std::array no_age{1.0F};

template <class Visit>
void for_each_term(Histories histories, const Visit& visit) {
  for (std::size_t q = 0; q < histories.size(); ++q) {
    for (std::size_t at = 0; at < histories[q].size(); ++at)
      visit(q, histories[q].indices[at], histories[q].values[at]);
  }
}

/// Bit q is set if scale (sums[q] + norms[q] norm) reaches thresholds[q]. Compilers vectorise this.
std::uint32_t reaching(const float* sums, const Lanes& norms, float norm, float scale,
                       const Lanes& thresholds) {
  static constexpr auto bits = [] {
    std::array<std::uint32_t, width> powers{};
    for (std::size_t q = 0; q < width; ++q) powers[q] = 1U << q;
    return powers;
  }();
  std::uint32_t mask = 0;
  for (std::size_t q = 0; q < width; ++q) {
    const bool reaches = scale * (sums[q] + norms[q] * norm) >= thresholds[q];
    mask |= bits[q] & -std::uint32_t{reaches};
  }
  return mask;
}

struct Panels {
  Panels(Index user_count, Index item_count) : users(user_count, width), items(item_count, width) {}

  Matrix users;
  Matrix items;
};

/// Keeps panels between calls, since fresh ones would cost a page fault for every 32 rows.
class PanelPool {
 public:
  void use(Index users, Index items, FunctionRef<void(Panels&)> work) {
    std::list<Panels> taken;
    std::unique_lock lock(mutex_);
    if (!idle_.empty()) taken.splice(taken.end(), idle_, idle_.begin());
    lock.unlock();
    work(taken.empty() ? taken.emplace_back(users, items) : taken.front());
    lock.lock();
    idle_.splice(idle_.begin(), taken);
  }

 private:
  std::mutex mutex_;
  std::list<Panels> idle_;
};

class GraphFilterScorer final : public Scorer {
 public:
  explicit GraphFilterScorer(const StoredModel& model)
      : by_user_(
            model.arrays.sparse("graph.by_user", model.catalogue.users, model.catalogue.items)),
        by_item_(model.arrays.sparse("graph.by_item", by_user_.columns, by_user_.rows)),
        polynomial_(model.arrays.vector<double>("graph.polynomial")),
        scales_(model.values(Per::item, "item.scales")),
        history_scales_(model.values(Per::item, "item.history_scales")),
        history_vectors_(model.rows(Per::item, "item.factors")),
        item_vectors_(model.arrays.contains("item.filtered_factors")
                          ? model.rows(Per::item, "item.filtered_factors", dimensions())
                          : history_vectors_),
        norms_(model.values(Per::item, "item.norms")),
        decay_(model.decay()) {
    if (polynomial_.size() < 2) fail_malformed_array("graph.polynomial");
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    for (std::size_t first = 0; first < queries.size(); first += width) {
      std::vector<std::vector<float>> decays;
      std::vector<SparseRow> histories;
      for (const Query& query : queries.subspan(first, std::min(width, queries.size() - first))) {
        histories.push_back({query.positive.indices, decays.emplace_back(decay_.weights(query))});
      }
      score(histories, sinks.subspan(first, histories.size()));
    }
  }

  std::size_t batch_size() const override { return width; }

  /// g(P) is symmetric, so filtering the item gives what each of the history's items sends to it.
  std::optional<Explanation> explain(const Query& query, Index item) const override {
    Explanation explanation;
    const SparseRow alone{{&item, 1}, no_age};
    const double scale = scales_[item];
    const std::vector<float> decays = decay_.weights(query);
    filter({&alone, 1}, [&](MatrixView filtered) {
      for (std::size_t at = 0; at < decays.size(); ++at) {
        const Index j = query.positive.indices[at];
        const double similarity = kernels::dot(history_vectors_.row(j), item_vectors_.row(item));
        explanation.terms.push_back(
            {j, decays[at] * scale *
                    (filtered(j, 0) * scale / scales_[j] + history_scales_[j] * similarity)});
      }
    });
    return explanation;
  }

  /// The scores for a history of that item alone.
  bool similar_items(Index item, ScoreSink& sink) const override {
    const SparseRow alone{{&item, 1}, no_age};
    score({&alone, 1}, std::array{&sink});
    return true;
  }

  bool needs_histories() const override { return true; }

 private:
  std::size_t dimensions() const { return history_vectors_.columns; }

  void score(Histories histories, std::span<ScoreSink* const> sinks) const {
    Matrix vectors(histories.size(), dimensions());
    for_each_term(histories, [&](std::size_t q, Index j, float decay) {
      kernels::add_scaled(decay * history_scales_[j], history_vectors_.row(j), vectors.row(q));
    });
    filter(histories, [&](MatrixRef filtered) { offer(filtered, vectors, sinks); });
  }

  /// Passes on g(P) X, where column q of X is history q times D^−β. In Horner's rule X is only ever
  /// added, and so stays sparse.
  void filter(Histories histories, FunctionRef<void(MatrixRef)> read) const {
    pool_.use(by_user_.rows, by_item_.rows, [&](Panels& panels) {
      spread_to_users(histories, polynomial_.back(), panels.users);
      for (std::size_t power = polynomial_.size() - 1; power-- > 0;) {
        kernels::multiply(by_item_, 0, panels.users, panels.items);
        for_each_term(histories, [&](std::size_t q, Index j, float decay) {
          panels.items(j, q) += decay * polynomial_[power] / scales_[j];
        });
        if (power > 0) kernels::multiply(by_user_, 0, panels.items, panels.users);
      }
      read(panels.items);
    });
  }

  /// c N X, from the histories' own columns of N.
  void spread_to_users(Histories histories, double c, MatrixRef users) const {
    std::fill_n(users.data, users.rows * users.stride, 0.0F);
    for_each_term(histories, [&](std::size_t q, Index j, float decay) {
      const SparseRow column = by_item_.row(j);
      const auto x = static_cast<float>(decay * c / scales_[j]);
      for (std::size_t i = 0; i < column.size(); ++i) {
        users(column.indices[i], q) += x * column.values[i];
      }
    });
  }

  /// The items that the polynomial alone would list go first, so that the thresholds are near their
  /// final values when the bound is tried on the rest. NaN marks what has been offered.
  void offer(MatrixRef filtered, MatrixView vectors, std::span<ScoreSink* const> sinks) const {
    constexpr float rounding = 1.001F;
    Lanes norms{};
    Lanes thresholds{};
    thresholds.fill(NAN);  // Nothing reaches that of an idle column.
    for (std::size_t q = 0; q < sinks.size(); ++q) {
      norms[q] = rounding * kernels::norm(vectors.row(q));
      thresholds[q] = sinks[q]->threshold();
    }
    for (const float slack : {0.0F, 1.0F}) {
      for (Index item = 0; item < filtered.rows; ++item) {
        float* const sums = &filtered(item, 0);
        auto reached = reaching(sums, norms, slack * norms_[item], scales_[item], thresholds);
        for (; reached != 0; reached &= reached - 1) {
          const int q = std::countr_zero(reached);
          float sum = std::exchange(sums[q], NAN);
          if (norms[q] * norms_[item] > 0)
            sum += kernels::dot(vectors.row(q), item_vectors_.row(item));
          const float score = scales_[item] * sum;
          if (score < thresholds[q] || score == 0) continue;
          sinks[q]->offer_run(item, {&score, 1});
          thresholds[q] = sinks[q]->threshold();
        }
      }
    }
  }

  SparseView by_user_;
  SparseView by_item_;
  std::span<const double> polynomial_;
  std::span<const float> scales_;
  std::span<const float> history_scales_;
  MatrixView history_vectors_;
  MatrixView item_vectors_;
  std::span<const float> norms_;  // ‖w_i‖
  Decay decay_;
  mutable PanelPool pool_;
};

}  // namespace

Arrays store_graph_filter(GraphFilter filter) {
  const bool has_both = filter.item_vectors.rows() > 0;
  const MatrixView vectors = has_both ? filter.item_vectors : filter.history_vectors;
  std::vector<float> norms(vectors.rows);
  for (std::size_t item = 0; item < vectors.rows; ++item)
    norms[item] = kernels::norm(vectors.row(item));

  Arrays arrays;
  arrays.put("graph.by_user", std::move(filter.by_user));
  arrays.put("graph.by_item", std::move(filter.by_item));
  arrays.put("graph.polynomial", std::move(filter.polynomial));
  arrays.put("item.scales", std::move(filter.scales));
  arrays.put("item.history_scales", std::move(filter.history_scales));
  arrays.put("item.factors", std::move(filter.history_vectors));
  if (has_both) arrays.put("item.filtered_factors", std::move(filter.item_vectors));
  arrays.put("item.norms", std::move(norms));
  return arrays;
}

std::unique_ptr<Scorer> graph_filter_scorer(const StoredModel& model) {
  return std::make_unique<GraphFilterScorer>(model);
}

}  // namespace sparserec
