// Ratings and scores of given items, by id.
#include "api/lookup.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "data/lookalikes.hpp"
#include "recommend/batch.hpp"

namespace sparserec {
namespace {

Prediction estimate(const FittedModel& model, Estimator estimator, std::string_view user,
                    std::string_view item, std::optional<Time> time = {}) {
  QueryStorage storage;
  Query query = model.query(index_of(model.users(), user), storage);
  const Index asked = index_of(model.items(), item);
  if (time) query.timestamps = {{&asked, 1}, {&*time, 1}};
  return (model.*estimator)(query, {&asked, 1}).front();
}

std::vector<Prediction> estimate(const FittedModel& model, Estimator estimator,
                                 const History& history, std::span<const std::string> items) {
  QueryStorage storage;
  std::vector<std::string> passed_over;
  return (model.*estimator)(query_of(model, no_index, history, storage, passed_over),
                            indices_of(model.items(), items));
}

std::vector<Prediction> estimate(const FittedModel& model, Estimator estimator,
                                 std::span<const Pair> pairs, const Context& context) {
  std::vector<Index> users(pairs.size());
  std::vector<Index> items(pairs.size());
  parallel_each(context, pairs.size(), 4096, [&](std::size_t p) {
    users[p] = find_as_written(model.users(), pairs[p].user).value_or(no_index);
    items[p] = find_as_written(model.items(), pairs[p].item).value_or(no_index);
  });
  std::vector<Prediction> predictions(pairs.size());
  const auto make = [&](std::size_t user, QueryStorage& storage) {
    return model.query(user, storage);
  };
  const auto take = [&](std::size_t pair, Prediction answer) { predictions[pair] = answer; };
  const auto time_of = [&](std::size_t pair) { return pairs[pair].time; };
  const double per_pair = sizeof(Pair) + 2 * sizeof(Index) + sizeof(Prediction);
  estimate_pairs(model, estimator, {users, items, time_of}, make, take,
                 holding(context, per_pair * pairs.size()));
  return predictions;
}

}  // namespace

Prediction Model::predict(std::string_view user, std::string_view item,
                          std::optional<Time> time) const {
  return estimate(*fitted_, &FittedModel::predict, user, item, time);
}

std::vector<Prediction> Model::predict(const History& history,
                                       std::span<const std::string> items) const {
  return estimate(*fitted_, &FittedModel::predict, history, items);
}

std::vector<Prediction> Model::predict(std::span<const Pair> pairs, const Context& context) const {
  require_ratings(fitted_->recipe(), interpretation());
  return estimate(*fitted_, &FittedModel::predict, pairs, context);
}

Prediction Model::score(std::string_view user, std::string_view item) const {
  return estimate(*fitted_, &FittedModel::score, user, item);
}

std::vector<Prediction> Model::score(const History& history,
                                     std::span<const std::string> items) const {
  return estimate(*fitted_, &FittedModel::score, history, items);
}

std::vector<Prediction> Model::score(std::span<const Pair> pairs, const Context& context) const {
  return estimate(*fitted_, &FittedModel::score, pairs, context);
}

}  // namespace sparserec
