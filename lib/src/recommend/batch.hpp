// Lists and scores by index. The calls on arrays and the calls by id both end here.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "recommend/compiled_filter.hpp"
#include "recommend/fitted_model.hpp"
#include "sparserec/batch.hpp"

namespace sparserec {

/// Makes the query of a given number, which lasts as long as the storage does.
using MakeQuery = FunctionRef<Query(std::size_t, QueryStorage&)>;

/// An allow list and a deny list, which ascend.
struct ItemLists {
  ItemLists() = default;
  ItemLists(std::optional<std::span<const Index>> allowed, std::span<const Index> denied);

  std::optional<std::vector<Index>> only;
  std::vector<Index> excluded;
};

/// Makes lists under one set of options.
class Lister {
 public:
  using Take = FunctionRef<void(std::size_t number, const ListRequest&, std::span<const Ranked>)>;

  /// The options' filter must outlive it.
  Lister(const FittedModel& model, const BatchOptions& options);

  /// Gives `take` the list of each query, on the thread that made it. `own` has a filter for each
  /// query, which holds beside that of the options; or none.
  void list(std::size_t queries, MakeQuery make, Take take, const Context& context,
            std::span<const ItemLists> own = {}) const;

 private:
  const FittedModel& model_;
  std::size_t count_;
  bool keep_seen_;
  ItemLists for_all_;
  FilterView filter_;
};

/// Pair p is of the query numbered users[p] and of items[p], at time_of(p) if that gives a time.
struct IndexPairs {
  std::span<const Index> users;
  std::span<const Index> items;
  FunctionRef<std::optional<Time>(std::size_t pair)> time_of;
};

/// FittedModel::predict or FittedModel::score.
using Estimator = std::vector<Prediction> (FittedModel::*)(const Query&,
                                                           std::span<const Index>) const;

/// Asks once for each user, wherever their pairs stand. `take` runs on all threads.
void estimate_pairs(const FittedModel& model, Estimator estimator, const IndexPairs& pairs,
                    MakeQuery make, FunctionRef<void(std::size_t pair, Prediction)> take,
                    const Context& context);

}  // namespace sparserec
