#include "recommend/sizes.hpp"

#include <algorithm>

#include "base/all_reduce.hpp"
#include "data/footprint.hpp"
#include "linalg/csr.hpp"
#include "recommend/outliers.hpp"
#include "similarity/index.hpp"
#include "similarity/tile_products.hpp"

namespace sparserec {
namespace {

/// What TrainingData adds to its ratings.
double derived_memory(const TrainingData& data) {
  const Sizes n(data);
  const double rated = data.rated().size() < data.all().size() ? entry_footprint(data.rated()) : 0;
  const double biases = data.interpretation().is_explicit() ? 4 * n.users + 24 * n.items : 0;
  return rated + biases + 12 * n.items;
}

}  // namespace

Sizes::Sizes(SparseView matrix, std::size_t workers)
    : users(matrix.rows), items(matrix.columns), entries(matrix.entries()), threads(workers) {}

Sizes::Sizes(const TrainingData& data)
    : Sizes(data.rated().matrix(), worker_count(data.context())) {}

Sizes::Sizes(const TrainingData& data, const Settings& settings) : Sizes(data) {
  entries = std::min<double>(data.all().size(), data.positive_counts(settings).shape.entries);
}

bool fits_everywhere(double bytes, const Context& context) {
  return total_count(bytes > memory_left(context) ? 1 : 0, context) == 0;
}

double shared_memory(const TrainingData& data) {
  const double catalogue = 16.0 * data.items();
  return footprint(data.all()) + derived_memory(data) + catalogue;
}

double validation_memory(const TrainingData& data) {
  return entry_footprint(data.all()) + sparse_bytes(data.users(), 0) + 2 * derived_memory(data);
}

ProductMemory rated_product(const Settings& settings, const TrainingData& data,
                            std::size_t stored) {
  const auto all = [](float /*value*/) { return true; };
  return product_memory(data.rated().matrix(), all, {stored, max_history(settings)},
                        data.context());
}

ProductMemory positive_product(const Settings& settings, const TrainingData& data,
                               std::size_t stored, std::size_t min_overlap) {
  const bool takes_all = settings.text("learn") == "all";
  const Interpretation meaning = data.interpretation();
  const auto is_positive = [&](float value) { return takes_all || !meaning.is_disliked(value); };
  return product_memory(data.all().matrix(), is_positive,
                        {stored, max_history(settings), min_overlap}, data.context());
}

double ring_memory(const Sizes& n, const TrainingData& data) {
  return is_distributed(data.context()) ? n.by_item() + 20 * data.all_counts().shape.users : 0;
}

double neighbors_memory(const Sizes& n, const ProductMemory& product, std::size_t stored,
                        const Measure& measure, const Settings& settings,
                        const TrainingData& data) {
  const double share = n.entries / data.all().size();
  std::vector<Index> sizes = row_sizes(data.all().matrix());
  if (const Index cap = max_history(settings); cap > 0) {
    for (Index& size : sizes) size = std::min(size, cap);
  }
  const double pairs = share * share * entry_pairs(sizes);
  const double capped = max_history(settings) > 0 ? n.by_user() : 0;
  const double rows = 16 * (n.users + n.items) + capped;
  const double one_by_one = n.by_item() + n.by_user() + std::max(n.transposing(), product.peak);
  if (is_distributed(data.context()) || !is_dense_gram(n.items, pairs))
    return rows + one_by_one + ring_memory(n, data);
  const double gram =
      gram_memory(n.items, kernels::sum_count(formula_of(measure)), stored, data.context());
  const double tiles =
      gram + n.entries * TileProducts::bytes_per_entry(sizes, data.all_counts().by_item);
  return rows + (measure.is_correlation() ? std::max(tiles, one_by_one) : tiles);
}

}  // namespace sparserec
