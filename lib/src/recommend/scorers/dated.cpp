#include "recommend/scorers/dated.hpp"

#include <string>
#include <utility>

#include "linalg/csr.hpp"

namespace sparserec {
namespace {

std::string array_name(Time length) { return "user.dated." + std::to_string(length); }

/// 0 in a period in which the user rated nothing.
float bias_at(SparseRow periods, Time length, Time time) {
  const std::optional<std::size_t> found = find_entry(periods, time / length);
  return found ? periods.values[*found] : 0;
}

class DatedScorer final : public Scorer {
 public:
  DatedScorer(const StoredModel& model, std::unique_ptr<Scorer> undated)
      : undated_(std::move(undated)),
        usual_(model.arrays.vector<float>("user.dated.usual", model.catalogue.users)) {
    for (const Time length : bias_periods) {
      if (!model.arrays.contains(array_name(length))) continue;
      levels_.emplace_back(length, model.arrays.sparse(array_name(length), model.catalogue.users,
                                                       period_count(length)));
    }
  }

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const override {
    undated_->predict(query, items, ratings);
    if (!query.user) return;
    for (std::size_t i = 0; i < items.size(); ++i) {
      const std::optional<Time> time = query.timestamps.find(items[i]);
      if (!time) continue;
      ratings[i] -= usual_[*query.user];
      for (const auto& [length, biases] : levels_) {
        ratings[i] += bias_at(biases.row(*query.user), length, *time);
      }
    }
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    undated_->rank(queries, sinks);
  }
  std::size_t batch_size() const override { return undated_->batch_size(); }
  std::optional<Explanation> explain(const Query& query, Index item) const override {
    return undated_->explain(query, item);
  }
  bool similar_items(Index item, ScoreSink& sink) const override {
    return undated_->similar_items(item, sink);
  }
  bool similar_users(const Query& query, ScoreSink& sink) const override {
    return undated_->similar_users(query, sink);
  }
  bool needs_histories() const override { return undated_->needs_histories(); }

 private:
  std::unique_ptr<Scorer> undated_;
  std::span<const float> usual_;
  std::vector<std::pair<Time, SparseView>> levels_;
};

}  // namespace

DatedBiases::DatedBiases(std::vector<PeriodBiases> periods, const Ratings& rated)
    : levels(std::move(periods)), usual(rated.users().size()) {
  const SparseView ratings = rated.matrix();
  for (const auto& [length, biases] : levels) {
    for (Index user = 0; user < ratings.rows; ++user) {
      const auto count = static_cast<float>(ratings.row_size(user));
      for (const Time time : rated.times().subspan(ratings.offsets[user], ratings.row_size(user))) {
        usual[user] += bias_at(biases.row(user), length, time) / count;
      }
    }
  }
}

void store_dated_biases(DatedBiases biases, Arrays& arrays) {
  if (biases.levels.empty()) return;
  arrays.put("user.dated.usual", std::move(biases.usual));
  for (PeriodBiases& level : biases.levels) {
    arrays.put(array_name(level.length), std::move(level.biases));
  }
}

std::unique_ptr<Scorer> dated_scorer(const StoredModel& model, std::unique_ptr<Scorer> undated) {
  if (!model.arrays.contains("user.dated.usual")) return undated;
  return std::make_unique<DatedScorer>(model, std::move(undated));
}

}  // namespace sparserec
