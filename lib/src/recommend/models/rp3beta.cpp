// rp3beta: a random walk from an item to its users and on to their items, with popular ends damped
// (Paudel, Christoffel, Newell and Bernstein 2016).
//
//   score   s_ui = Σ_j W_ji over the user's positives j
//   weight  W_ji = n_j^−α (Σ_{users v of both} n_v^−α) n_i^−β, where n counts positives; each
//           j keeps its largest, which may be scaled to a sum of 1 and pruned again for each i
//   cost    O(Σ n_v²) time and O(items × stored) memory

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "linalg/csr.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/outliers.hpp"
#include "recommend/scorers/item_item.hpp"
#include "recommend/sizes.hpp"
#include "similarity/caps.hpp"
#include "similarity/neighbors.hpp"

namespace sparserec::models::rp3beta {
namespace {

void normalize_rows(SparseMatrix& matrix, const Context& context) {
  for_each_row(matrix, context, [&](Index row) {
    const auto values =
        std::span(matrix.values).subspan(matrix.offsets[row], matrix.row(row).size());
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    for (float& value : values) value = static_cast<float>(value / sum);
  });
}

/// The largest entries of each column.
SparseMatrix limit_columns(SparseView matrix, std::size_t count, const Context& context) {
  const SparseMatrix columns = transpose(matrix, context);
  PerWorker<Selector> selectors(context);
  const auto best_of = [&](Index c, Block block) {
    return selectors.get(block, TopK{count}).select(columns.row(c).values, columns.row(c).indices);
  };
  return transpose(compute_rows(columns.rows, columns.columns, {}, context, best_of), context);
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  SparseMatrix by_user = cap_rows(data.positives(settings), max_history(settings));
  SparseMatrix by_item = transpose(by_user, context);
  const std::vector<double> sums = sum_by_column(by_user, context);
  const auto powers = [&](double exponent) {
    return mapped(sums,
                  [=](double sum) -> float { return std::pow(std::max(sum, 1.0), exponent); });
  };
  const std::vector<float> start = powers(-settings.real("alpha"));
  const std::vector<float> through = degree_powers(by_user, -settings.real("alpha"));
  const std::vector<float> end = powers(-settings.real("beta"));
  for_each_entry(by_item, context,
                 [&](Index item, Offset at) { by_item.values[at] *= start[item]; });
  for_each_entry(by_user, context, [&](Index user, Offset at) {
    by_user.values[at] *= through[user] * end[by_user.indices[at]];
  });

  SparseMatrix weights = product_neighbors(std::move(by_item), std::move(by_user),
                                           {settings.integer("stored")}, context);
  if (settings.flag("normalize")) normalize_rows(weights, context);
  if (const std::size_t incoming = settings.integer("incoming"); incoming > 0) {
    weights = limit_columns(weights, incoming, context);
  }
  Arrays arrays;
  arrays.put("weights", std::move(weights));
  return arrays;
}

/// On thin data popularity is most of the evidence; on full data it drowns the rest.
void resolve(Settings& settings, const TrainingData& data) {
  const double count = data.positive_counts(settings).shape.typical_count();
  settings.resolve("beta", std::clamp(0.2 * std::log(count / 3.5), 0.0, 0.6));
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data, settings);
  const ProductMemory product = positive_product(settings, data, settings.integer("stored"));
  const double pruning = settings.integer("incoming") > 0 ? 2 * product.result : 0;
  return n.by_user() + n.by_item() + 4 * n.users + 16 * n.items + ring_memory(n, data) +
         std::max(n.transposing(), product.peak + pruning);
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  return item_item_scorer(model.weights("weights"), model.decay());
}

}  // namespace

ModelDefinition definition() {
  return {.name = "rp3beta",
          .summary = "Short random walks between items, with popular ones damped",
          .task = Task::lists,
          .explains = Explains::everyone,
          .scales_out = true,
          .decays = true,
          .parameters = {{.name = "alpha",
                          .domain = reals(0, 2),
                          .default_value = "0.8",
                          .search = linear_range(0.2, 1.5),
                          .help = "power of the probability of each step"},
                         {.name = "beta",
                          .domain = reals(0, 2),
                          .default_value = "auto",
                          .search = linear_range(0, 0.8),
                          .help = "scores are divided by popularity to this power"},
                         stored_parameter("200", log_range(20, 1000), "weights kept for each item"),
                         {.name = "normalize",
                          .domain = true_or_false(),
                          .default_value = "true",
                          .help = "scale each item's kept weights to a sum of 1"},
                         {.name = "incoming",
                          .domain = integers(0, 1e9),
                          .default_value = "0",
                          .help = "then keep only this many weights into each item; 0 keeps all"},
                         learn_parameter("liked"),
                         max_history_parameter()},
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::rp3beta
