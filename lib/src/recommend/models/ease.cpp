// ease: each item regressed on all the others (Steck 2019).
//
//   score      s_ui = Σ_j x_uj B_ji, with x_uj = 1, or its decay, for the user's positives
//   objective  |X − X B|² + λ |B|², with a diagonal of zeros in B
//   solution   B_ji = −P_ji / P_ii, where P = (XᵀX + λI)⁻¹. training/linear_autoencoder.hpp adds
//              the normalisations of its successors
//   cost       O(min(users, items)³) time and O(items²) memory

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "kernels/products.hpp"
#include "linalg/csr.hpp"
#include "linalg/inverse.hpp"
#include "linalg/top_k.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/scorers/item_item.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/linear_autoencoder.hpp"

namespace sparserec::models::ease {
namespace {

/// Returns the old number of each row that stays.
std::vector<Index> drop_empty_rows(SparseMatrix& matrix) {
  auto kept = indices_where(matrix.rows, [&](Index row) { return !matrix.row(row).empty(); });
  matrix.offsets.erase(std::ranges::unique(matrix.offsets).begin(), matrix.offsets.end());
  matrix.rows = kept.size();
  return kept;
}

/// The entries of the `count` columns that have the most weight.
SparseMatrix heaviest_columns(SparseMatrix matrix, std::size_t count, const Context& context) {
  if (count == 0 || count >= matrix.columns) return matrix;
  const std::vector<Index> order = descending_order(sum_by_column(matrix, context));
  std::vector<std::uint8_t> is_kept(matrix.columns);
  for (const Index column : std::span(order).first(count)) is_kept[column] = 1;
  return filter_entries(matrix, context,
                        [&](Offset at) { return is_kept[matrix.indices[at]] != 0; });
}

/// (A Aᵀ + I)⁻¹
Matrix inverse_gram(SparseView a, SparseView transposed, const Context& context) {
  Matrix matrix(a.rows, a.rows);
  const auto count_overlaps = [&](Index row) {
    float* sums = &matrix(row, 0);
    double squares = 0;
    for (Offset at = a.offsets[row]; at < a.offsets[row + 1]; ++at) {
      const float value = a.values[at];
      const auto [others, values] = transposed.row(a.indices[at]);
      for (std::size_t i = 0; others[i] < row; ++i) sums[others[i]] += value * values[i];
      squares += value * value;
    }
    sums[row] = static_cast<float>(squares + 1);
  };
  parallel_each(context, a.rows, 16, count_overlaps, "counting overlaps");
  invert_in_place(matrix, context);
  return matrix;
}

/// Q = I − Aᵀ (A Aᵀ + I)⁻¹ A, by Woodbury's identity: the way for fewer users than items.
Matrix precision_through_users(SparseView by_user, SparseView by_item, const Context& context) {
  const Matrix inverse = inverse_gram(by_user, by_item, context);
  Matrix precision(by_item.rows, by_item.rows);
  const auto fill_columns = [&](Block items) {
    Matrix wide(items.size(), by_user.rows);
    kernels::multiply(by_item, items.begin, inverse, wide);
    Matrix tall(by_user.rows, items.size());
    for (Index user = 0; user < by_user.rows; ++user) {
      for (std::size_t i = 0; i < items.size(); ++i) tall(user, i) = -wide(i, user);
    }
    kernels::multiply(
        by_item, 0, tall,
        {&precision(0, items.begin), by_item.rows, items.size(), precision.view().stride});
    for (Index item = items.begin; item < items.end; ++item) precision(item, item) += 1;
  };
  parallel_for(context, by_item.rows, 64, fill_columns, "weighing items");
  return precision;
}

/// Turns Q into B.
void regress(MatrixRef precision, const AutoencoderScales& scales, const Context& context) {
  std::vector<float> targets(precision.rows);
  for (Index i = 0; i < precision.rows; ++i) {
    if (precision(i, i) <= 0) fail(ErrorCode::numerical, "ease is unstable here; raise its reg");
    targets[i] = scales.target(i, precision(i, i));
  }
  parallel_each(context, precision.rows, 64, [&](Index j) {
    const float source = -scales.source(j);
    for (std::size_t i = 0; i < precision.columns; ++i) precision(j, i) *= source * targets[i];
    precision(j, j) = 0;
  });
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  Bipartite graph{
      heaviest_columns(data.positives(settings), settings.integer("max_items"), context)};
  auto& [by_user, by_item] = graph;
  drop_empty_rows(by_user);
  by_item = transpose(by_user, context);
  std::vector<Index> items = drop_empty_rows(by_item);
  by_user = {};  // Or three copies would be held at once.
  by_user = transpose(by_item, context);

  const AutoencoderScales scales(graph, settings, context);
  Matrix weights = by_user.rows < by_item.rows ? precision_through_users(by_user, by_item, context)
                                               : inverse_gram(by_item, by_user, context);
  regress(weights, scales, context);
  Arrays arrays;
  arrays.put("weights", std::move(weights));
  arrays.put("items", std::move(items));
  return arrays;
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data, settings);
  Shape shape = data.positive_counts(settings).shape;
  if (const double most = settings.real("max_items"); most > 0)
    shape.items = std::min(shape.items, most);
  const double through_users =
      shape.users < shape.items ? dense_bytes(shape.users, shape.users + 128 * n.threads) : 0;
  return n.by_user() + n.by_item() +
         std::max(n.transposing(), dense_bytes(shape.items, shape.items + 256) + through_users);
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const DenseWeights weights = model.dense_weights("weights", "items");
  return item_item_scorer(weights.matrix, weights.items, model.decay());
}

/// Each thread sums the scores of a batch of histories.
double query_memory(const Settings& settings, const Sizes& n, Uses /*uses*/) {
  const double most = settings.real("max_items");
  return n.threads * dense_bytes(most > 0 ? std::min(most, n.items) : n.items, 32);
}

}  // namespace

ModelDefinition definition() {
  std::vector<Parameter> parameters = autoencoder_parameters();
  parameters.push_back(
      {.name = "max_items",
       .domain = integers(0, 1e9),
       .default_value = "0",
       .help = "only this many of the most popular items get weights; 0 takes all"});
  return {.name = "ease",
          .summary = "A weight between every two items, in closed form: for smaller catalogues",
          .task = Task::lists,
          .explains = Explains::everyone,
          .decays = true,
          .parameters = std::move(parameters),
          .resolve = resolve_autoencoder,
          .memory = memory,
          .query_memory = query_memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::ease
