// Lists, scores and neighbours by index. The calls on arrays and the calls by id both end here.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "recommend/fitted_model.hpp"
#include "sparserec/batch.hpp"

namespace sparserec {

/// Makes the query of a given number, which lasts as long as the storage does.
using MakeQuery = FunctionRef<Query(std::size_t, QueryStorage&)>;

/// Makes lists under one set of options.
class Lister {
 public:
  using Take = FunctionRef<void(std::size_t number, const ListRequest&, std::span<const Ranked>)>;

  Lister(const FittedModel& model, const BatchOptions& options);

  /// Gives `take` the list of each query, on the thread that made it.
  void list(std::size_t queries, MakeQuery make, Take take, const Context& context) const;
  /// The scorer's best, unless the lists are so long that memory matters more.
  std::size_t batch_size() const;

 private:
  const FittedModel& model_;
  std::size_t count_;
  bool keep_seen_;
  std::vector<Index> excluded_;
  std::optional<std::vector<Index>> only_;
};

/// Pair p is of the query numbered users[p] and of items[p], at times[p] if there are times.
struct IndexPairs {
  std::span<const Index> users;
  std::span<const Index> items;
  std::span<const Time> times;
};

/// FittedModel::predict or FittedModel::score.
using Estimator = std::vector<Prediction> (FittedModel::*)(const Query&,
                                                           std::span<const Index>) const;

/// Asks once for each user, wherever their pairs stand. `take` runs on all threads.
void estimate_pairs(const FittedModel& model, Estimator estimator, const IndexPairs& pairs,
                    MakeQuery make, FunctionRef<void(std::size_t pair, Prediction)> take,
                    const Context& context);

/// Most similar first. They throw ErrorCode::unsupported if the model has no such notion.
std::vector<Ranked> nearest_items(const FittedModel& model, Index item, std::size_t count);
std::vector<Ranked> nearest_users(const FittedModel& model, Index user, std::size_t count);

}  // namespace sparserec
