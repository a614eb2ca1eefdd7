#include "recommend/scorers/ensemble.hpp"

#include <fmt/format.h>

#include <map>
#include <string>
#include <utility>

#include "base/loops.hpp"
#include "kernels/selection.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// Validation parts say little about unrated items, so a part that can score them always does.
constexpr float least_unrated_weight = 0.05F;

float weighted_curves(const Curves& weights, float score, float stand_in) {
  const Curves curves = curves_of(score, stand_in);
  return weights[0] * curves[0] + weights[1] * curves[1] + weights[2] * curves[2];
}

/// Passes offers on, and notes whether there were any.
class WatchedSink final : public ScoreSink {
 public:
  explicit WatchedSink(ScoreSink& sink) : sink_(sink) {}

  void offer(std::span<const Index> items, std::span<const float> scores) override {
    has_offers |= !scores.empty();
    sink_.offer(items, scores);
  }
  void offer_run(Index first, std::span<const float> scores) override {
    has_offers |= !scores.empty();
    sink_.offer_run(first, scores);
  }
  float threshold() const override { return sink_.threshold(); }

  bool has_offers = false;

 private:
  ScoreSink& sink_;
};

class EnsembleScorer final : public Scorer {
 public:
  EnsembleScorer(std::vector<WeightedPart> parts, const std::optional<SignalWeights>& signals,
                 const Baseline& baseline, const Catalogue& catalogue)
      : parts_(std::move(parts)), signals_(signals), baseline_(baseline), catalogue_(catalogue) {
    for (const WeightedPart& one : parts_) {
      by_preference_.push_back(&one);
      const bool is_needed =
          catalogue.has_unrated && one.part.recipe.definition().scores_unrated_items;
      if (strength({one.list_weights[0]}) <= 0 && strength({one.list_weights[1]}) <= 0 &&
          !is_needed)
        continue;
      listing_.push_back(one.part);
      lists_unrated_ |= is_needed;
      list_weights_.push_back({{{one.list_weights[0]}, {one.list_weights[1]}}});
    }
    if (signals) {
      for (std::size_t task = 0; task < highest_priors_.size(); ++task) {
        for (Index item = 0; item < catalogue.items; ++item)
          highest_priors_[task] =
              std::max(highest_priors_[task], signals->priors[task].bound(item));
      }
      return;
    }
    std::ranges::stable_sort(by_preference_, std::greater(), [](const WeightedPart* one) {
      return strength({one->list_weights[0]});
    });
  }

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const override {
    const double offset = baseline_.offset(query.rated);
    std::ranges::fill(ratings, no_estimate);
    for (const auto& [part, weight, list_weights] : parts_) {
      if (weight == 0) continue;
      const std::vector<float> estimates =
          part.recipe.predict(*part.scorer, catalogue_, query, items);
      for (std::size_t i = 0; i < items.size(); ++i) {
        if (std::isnan(estimates[i])) continue;
        const double base = offset + baseline_.items[items[i]];
        const double so_far = std::isnan(ratings[i]) ? base : ratings[i];
        ratings[i] = static_cast<float>(so_far + weight * (estimates[i] - base));
      }
    }
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    rank_within(nullptr, signals_ ? signals_->by_bound : ByTask<std::span<const Index>>(), queries,
                sinks);
  }

  // The parts are asked as they are without a filter, since their scale rests on other items too.
  Rank rank_among(const ItemSet& allowed) const override {
    if (!signals_) return {};
    return [this, allowed, for_new = members_among(signals_->by_bound[0], allowed),
            for_any = members_among(signals_->by_bound[1], allowed)](auto queries, auto sinks) {
      rank_within(&allowed, {for_new, for_any}, queries, sinks);
    };
  }

  std::size_t batch_size() const override { return ensemble_batch; }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    Explanation explanation;
    score_parts(listing_, catalogue_, nominees(), {&query, 1},
                [&](std::size_t, const PartScores& scores) {
                  explanation = Ranking(*this, query, scores).explain(item);
                });
    return explanation;
  }

  /// From the first part that knows of any.
  bool similar_items(Index item, ScoreSink& sink) const override {
    WatchedSink watched(sink);
    bool has_notion = false;
    for (const WeightedPart* one : by_preference_) {
      const bool knows_item = is_rated(item) || one->part.recipe.definition().scores_unrated_items;
      if (knows_item && !watched.has_offers)
        has_notion |= one->part.scorer->similar_items(item, watched);
    }
    return has_notion || signals_;
  }

  bool similar_users(const Query& query, ScoreSink& sink) const override {
    return std::ranges::any_of(by_preference_, [&](const WeightedPart* one) {
      return one->part.recipe.can_rank(query) && one->part.scorer->similar_users(query, sink);
    });
  }

  std::span<const float> fallback_scores() const override {
    return signals_ ? signals_->fallback_scores : std::span<const float>();
  }

  bool needs_histories() const override {
    return std::ranges::any_of(
        parts_, [](const WeightedPart& one) { return one.part.scorer->needs_histories(); });
  }

 private:
  Nominees nominees() const { return signals_ ? Nominees::best : Nominees::all; }
  bool is_rated(Index item) const { return catalogue_.support[item] > 0; }

  void rank_within(const ItemSet* allowed, ByTask<std::span<const Index>> by_bound,
                   std::span<const Query> queries, std::span<ScoreSink* const> sinks) const {
    score_parts(listing_, catalogue_, nominees(), queries,
                [&](std::size_t q, const PartScores& scores) {
                  const Ranking ranking(*this, queries[q], scores);
                  ranking.offer_placed(allowed, *sinks[q]);
                  ranking.offer_others(by_bound, *sinks[q]);
                });
  }

  /// The terms of one query's scores.
  class Ranking {
   public:
    Ranking(const EnsembleScorer& model, const Query& query, const PartScores& scores)
        : model_(model),
          signals_(model.signals_ ? &*model.signals_ : nullptr),
          query_(query),
          task_(query.keeps_seen ? 1 : 0),
          scores_(scores) {
      if (signals_ != nullptr) profile_ = signals_->history.profile(query);
      for (const ByTask<WeightTable>& table : model.list_weights_) {
        Curves& weights = weights_.emplace_back();
        for (std::size_t c = 0; c < curve_count; ++c) weights[c] = std::max(weight(table, c), 0.0F);
      }
    }

    void offer_placed(const ItemSet* allowed, ScoreSink& sink) const {
      const std::span<const Index> items = scores_.items;
      std::vector<float> sums(padded(items.size()));
      for (std::size_t k = 0; k < weights_.size(); ++k)
        kernels::add_curves(weights_[k], scores_.values.row(k), scores_.lowest[k], sums);
      for (std::size_t j = 0; j < profile_.own.rows(); ++j)
        sums[scores_.places[query_.positive.indices[j]] - 1] += own_term(j);
      for (std::size_t at = 0; model_.lists_unrated_ && at < items.size(); ++at) {
        if (!model_.is_rated(items[at])) sums[at] = unrated_sum(at);
      }

      // Most items fall short even with the highest prior, and are never looked up.
      constexpr std::size_t run = 256;
      std::array<Index, run + kernels::tile_rows> found{};
      std::array<float, run> scores{};
      for (std::size_t first = 0; first < items.size(); first += run) {
        const std::size_t reaching = kernels::positions_at_least(
            {&sums[first], std::min(run, items.size() - first)},
            sink.threshold() - model_.highest_priors_[task_], found.data());
        std::size_t kept = 0;
        for (const Index offset : std::span(found).first(reaching)) {
          const std::size_t at = first + offset;
          if (allowed != nullptr && !(*allowed)[items[at]]) continue;
          if ((signals_ == nullptr || !model_.is_rated(items[at])) && !is_scored(at)) continue;
          found[kept] = items[at];
          scores[kept++] = sums[at] + prior(items[at]);
        }
        sink.offer({found.data(), kept}, {scores.data(), kept});
      }
    }

    /// Those that have only their prior, for as long as that may be enough.
    void offer_others(ByTask<std::span<const Index>> by_bound, ScoreSink& sink) const {
      float threshold = sink.threshold();
      for (const Index& item : by_bound[task_]) {
        if (signals_->priors[task_].bound(item) < threshold) break;
        const float score = prior(item);
        if (score < threshold || scores_.place(item)) continue;
        sink.offer({&item, 1}, {&score, 1});
        threshold = sink.threshold();
      }
    }

    Explanation explain(Index item) const {
      Explanation explanation;
      std::map<Index, double> by_item;
      const std::optional<std::size_t> at = scores_.place(item);
      for (std::size_t k = 0; at && k < weights_.size(); ++k) {
        const double rest = share_out(model_.listing_[k], item, part_term(k, *at), by_item);
        explanation.terms.push_back({no_index, rest, model_.listing_[k].recipe.definition().name});
      }
      if (signals_ != nullptr) {
        explanation.terms.push_back(
            {no_index, prior(item), signals_->history.uses_times() ? "trending" : "popular"});
        if (const auto j = find_entry(query_.positive, item);
            j && query_.keeps_seen && model_.is_rated(item)) {
          const double own = own_term(*j) + std::exchange(by_item[item], 0);
          explanation.terms.push_back({item, own, own_label(profile_.counts[*j])});
        }
      }
      for (const auto& [cause, contribution] : by_item)
        explanation.terms.push_back({cause, contribution});
      return explanation;
    }

   private:
    float weight(const ByTask<WeightTable>& table, std::size_t row) const {
      return table[task_].weight(row, profile_.traits);
    }

    float prior(Index item) const {
      return signals_ != nullptr ? weight(signals_->priors, item) : 0;
    }

    float own_term(std::size_t positive) const {
      float sum = 0;
      for (std::size_t s = 0; s < own_signal_count; ++s)
        sum += weight(signals_->own, s) * profile_.own(positive, s);
      return sum;
    }

    float part_term(std::size_t k, std::size_t at) const {
      Curves weights = weights_[k];
      const bool is_rated = model_.is_rated(scores_.items[at]);
      if (!is_rated) weights[0] = std::max(weights[0], least_unrated_weight);
      return weighted_curves(weights, scores_.values(k, at), is_rated ? scores_.lowest[k] : 0);
    }

    float unrated_sum(std::size_t at) const {
      float sum = 0;
      for (std::size_t k = 0; k < weights_.size(); ++k) sum += part_term(k, at);
      return sum;
    }

    bool is_scored(std::size_t at) const {
      for (std::size_t k = 0; k < weights_.size(); ++k) {
        const bool counts = weights_[k] != Curves{} || !model_.is_rated(scores_.items[at]);
        if (counts && !std::isnan(scores_.values(k, at))) return true;
      }
      return false;
    }

    /// Divides a part's term among the history's items as its own score divides. Returns what is
    /// left: all of it, if that score is not linear in the history.
    double share_out(const FittedPart& part, Index item, double term,
                     std::map<Index, double>& by_item) const {
      if (term <= 0 || !part.recipe.can_rank(query_)) return term;
      const std::optional<Explanation> own = part.scorer->explain(query_, item);
      if (!own) return term;
      double of_items = 0;
      double of_none = own->base;
      for (const Explanation::Term& one : own->terms)
        (one.label.empty() ? of_items : of_none) += one.contribution;
      if (of_items + of_none <= 0) return term;
      const double scale = term / (of_items + of_none);
      for (const Explanation::Term& one : own->terms) {
        if (one.label.empty()) by_item[one.item] += scale * one.contribution;
      }
      return scale * of_none;
    }

    std::string own_label(float count) const {
      const char* const verb = model_.catalogue_.interpretation.is_explicit() ? "rated" : "bought";
      return count == 1 ? fmt::format("{} once", verb) : fmt::format("{} {} times", verb, count);
    }

    const EnsembleScorer& model_;
    const SignalWeights* signals_;
    const Query& query_;
    std::size_t task_;
    const PartScores& scores_;
    HistoryProfile profile_;
    std::vector<Curves> weights_;  // For each part that lists use. None is negative.
  };

  std::vector<WeightedPart> parts_;
  std::vector<const WeightedPart*> by_preference_;  // For similarity. Without signals, by weight.
  std::vector<FittedPart> listing_;                 // The parts that lists use,
  std::vector<ByTask<WeightTable>> list_weights_;   // and their weights.
  bool lists_unrated_ = false;
  std::optional<SignalWeights> signals_;
  ByTask<float> highest_priors_{};
  Baseline baseline_;
  Catalogue catalogue_;
};

}  // namespace

float strength(WeightTable curves) {
  return weighted_curves({curves.row(0)[0], curves.row(1)[0], curves.row(2)[0]}, 1, 0);
}

std::unique_ptr<Scorer> ensemble_scorer(std::vector<WeightedPart> parts,
                                        const std::optional<SignalWeights>& signals,
                                        const Baseline& baseline, const Catalogue& catalogue) {
  return std::make_unique<EnsembleScorer>(std::move(parts), signals, baseline, catalogue);
}

}  // namespace sparserec
