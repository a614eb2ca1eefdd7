#include "recommend/training/network_trainer.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "base/memory.hpp"
#include "kernels/products.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "recommend/training/random_factors.hpp"

namespace sparserec {
namespace {

constexpr std::size_t block_rows = 96;
constexpr std::size_t masked_steps = 1000;
constexpr float masked = -1e30F;

NetworkWeights zero_weights(const NetworkOptions& options, Index items, const Context& context) {
  const std::size_t pooled = pool_count * options.rank;
  return {Matrix(items, options.rank, context), Matrix(pooled, options.hidden),
          Matrix(pooled + options.hidden, options.rank)};
}

/// The query starts out near the sum of the pools, so that like items already attract each other.
NetworkWeights initial_weights(const NetworkOptions& options, std::span<const Index> counts,
                               const Context& context) {
  const std::size_t pooled = pool_count * options.rank;
  const auto random_rows = [&](std::size_t rows, std::size_t columns, double deviation,
                               std::string_view purpose) {
    return random_factors(std::vector<Index>(rows, 1), columns, {0, deviation}, purpose, context);
  };
  NetworkWeights weights{random_factors(counts, options.rank, {0, 0.05}, "item vectors", context),
                         random_rows(pooled, options.hidden, 1 / std::sqrt(pooled), "hidden layer"),
                         random_rows(pooled + options.hidden, options.rank, 0.01, "output layer")};
  for (std::size_t unit = 1; unit < pooled; ++unit)
    weights.output(unit, unit % options.rank) += 0.5F;
  return weights;
}

/// Zeroes each value by `chance`, and scales the others up. The same stream gives the same mask.
void drop_out(MatrixRef values, double chance, Random random) {
  const auto limit = static_cast<std::uint8_t>(256 * chance);
  const float scale = 256.0F / static_cast<float>(256 - limit);
  std::vector<std::uint64_t> bits(values.columns / sizeof(std::uint64_t));
  const auto* const draws = reinterpret_cast<const std::uint8_t*>(bits.data());
  for (std::size_t row = 0; row < values.rows && limit > 0; ++row) {
    std::ranges::generate(bits, [&] { return random.bits(); });
    std::ranges::transform(values.row(row), std::span(draws, values.columns),
                           values.row(row).begin(), [=](float value, int draw) {
                             return value * scale * static_cast<float>((draw + 256 - limit) >> 8);
                           });
  }
}

}  // namespace

NetworkTrainer::NetworkTrainer(const Sequences& sequences, const NetworkOptions& options,
                               const Context& context)
    : sequences_(sequences),
      options_(options),
      context_(context),
      means_(zero_weights(options, sequences.items, context)),
      squares_(zero_weights(options, sequences.items, context)),
      first_column_(sequences.items, no_index),
      corrections_(options.negatives),
      negative_vectors_(options.negatives, options.rank),
      negative_columns_(options.rank, options.negatives),
      pools_(block_count(options.batch, block_rows)),
      units_(options.batch, means_.output.rows()),
      unit_slopes_(options.batch, means_.output.rows()),
      query_slopes_(options.batch, options.rank),
      chances_(options.batch, options.negatives),
      target_slopes_(options.batch),
      sources_((pool_count + 1) * options.batch + options.negatives, options.rank) {
  std::vector<Index> counts(sequences.items);
  for (const Step step : sequences.steps) ++counts[step.item];
  weights_ = initial_weights(options, counts, context);
  draw_bounds_ = mapped(counts, [](Index count) { return std::sqrt(count); });
  std::partial_sum(draw_bounds_.begin(), draw_bounds_.end(), draw_bounds_.begin());
  const double scale = (options.negatives - 1) / std::max(draw_bounds_.back(), 1.0);
  for (double& bound : draw_bounds_) bound *= scale;
}

double NetworkTrainer::descend(std::span<const Example> examples, Random random) {
  draw_negatives(random.at(0));
  const auto loss = parallel_sum<double>(context_, examples.size(), block_rows, [&](Block rows) {
    return propagate(examples, rows, random.at(1 + rows.number));
  });
  ++steps_;
  const double step =
      options_.step * std::sqrt(1 - std::pow(0.98, steps_)) / (1 - std::pow(0.9, steps_));
  const kernels::AdamStep rate{static_cast<float>(step),
                               static_cast<float>(1 / (1 + options_.step * options_.reg))};
  update_layers(examples.size(), rate);
  update_items(examples, rate);
  return loss;
}

/// One draw from each equal share of the distribution.
void NetworkTrainer::draw_negatives(Random random) {
  for (const Index item : negatives_) first_column_[item] = no_index;
  negatives_.resize(options_.negatives - 1);
  for (Index column = 0; column < negatives_.size(); ++column) {
    const double draw = std::min(column + random.uniform(), std::nextafter(draw_bounds_.back(), 0));
    const auto item =
        static_cast<Index>(std::ranges::upper_bound(draw_bounds_, draw) - draw_bounds_.begin());
    negatives_[column] = item;
    first_column_[item] = std::min(first_column_[item], column);
    corrections_[column] =
        static_cast<float>(-std::log(draw_bounds_[item] - (item > 0 ? draw_bounds_[item - 1] : 0)));
    std::ranges::copy(weights_.items.row(item), negative_vectors_.row(column).begin());
    for (std::size_t k = 0; k < options_.rank; ++k)
      negative_columns_(k, column) = weights_.items(item, k);
  }
}

/// Forward to the loss, and back to the slopes of the pools.
double NetworkTrainer::propagate(std::span<const Example> examples, Block rows, Random random) {
  const SequenceNetwork network = weights_.view();
  const std::size_t pooled = network.pooled_width();
  const auto own = [&](Matrix& all) { return all.ref().row_range(rows.begin, rows.end); };
  SparseMatrix& pools = pools_[rows.number];
  pools.rows = 0;
  pools.offsets.clear();
  pools.indices.clear();
  pools.values.clear();
  for (const auto [user, place] : examples.subspan(rows.begin, rows.size()))
    add_pools(sequences_.of(user).subspan(place + 1), pools);

  const MatrixRef units = own(units_);
  const MatrixRef h = units.column_range(pooled, units.columns);
  const std::size_t first_query = pool_count * options_.batch;
  network.pool(pools, units);
  drop_out(units.column_range(0, pooled), options_.dropout, random.at(0));
  network.activate(units);
  drop_out(h, options_.dropout, random.at(1));
  network.project(units,
                  sources_.ref().row_range(first_query + rows.begin, first_query + rows.end));
  const double loss = score(examples, rows);

  const MatrixRef slopes = own(unit_slopes_);
  const MatrixRef x_slopes = slopes.column_range(0, pooled);
  const MatrixRef h_slopes = slopes.column_range(pooled, slopes.columns);
  kernels::multiply_by_transposed(own(query_slopes_), network.output, slopes);
  drop_out(h_slopes, options_.dropout, random.at(1));
  for (std::size_t row = 0; row < h.rows; ++row) {
    std::ranges::transform(h.row(row), h_slopes.row(row), h_slopes.row(row).begin(),
                           [](float unit, float slope) { return unit > 0 ? slope : 0; });
  }
  kernels::multiply_by_transposed(h_slopes, network.hidden, x_slopes, Update::add);
  drop_out(x_slopes, options_.dropout, random.at(0));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    x_slopes(row, 0) = 0;
    std::ranges::copy(x_slopes.row(row), &sources_(pool_count * (rows.begin + row), 0));
  }
  return loss;
}

/// From the queries to the loss, the chances of the negatives, and the slopes of the queries.
double NetworkTrainer::score(std::span<const Example> examples, Block rows) {
  const std::size_t first_query = pool_count * options_.batch;
  const MatrixView queries =
      sources_.view().row_range(first_query + rows.begin, first_query + rows.end);
  const MatrixRef chances = chances_.ref().row_range(rows.begin, rows.end);
  const MatrixRef slopes = query_slopes_.ref().row_range(rows.begin, rows.end);
  kernels::multiply(queries, negative_columns_, chances);
  double loss = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [user, place] = examples[rows.begin + row];
    const std::span<const Step> steps = sequences_.of(user).subspan(place);
    const std::span<float> scores = chances.row(row);
    kernels::add_scaled(1, corrections_, scores);
    for (const Step step :
         steps.first(options_.masks_history ? std::min(steps.size(), masked_steps) : 1)) {
      for (std::size_t c = first_column_[step.item];
           c < negatives_.size() && negatives_[c] == step.item; ++c)
        scores[c] = masked;
    }
    const std::span<const float> target = weights_.items.row(steps.front().item);
    const float own = scores.back() = kernels::dot(queries.row(row), target);
    loss += kernels::softmax(scores) - own;
    const float slope = target_slopes_[rows.begin + row] = scores.back() - 1;
    std::ranges::transform(target, slopes.row(row).begin(),
                           [&](float value) { return slope * value; });
  }
  kernels::multiply(chances, negative_vectors_, slopes, Update::add);
  return loss;
}

/// Each task takes some rows of one product Aᵀ B: the slopes of V, of W or of the negatives.
void NetworkTrainer::update_layers(std::size_t rows, kernels::AdamStep rate) {
  const std::size_t pooled = pool_count * options_.rank;
  const std::size_t first_query = pool_count * options_.batch;
  const MatrixView units = units_.view().row_range(0, rows);
  const std::size_t output_blocks = block_count(units.columns, block_rows);
  const std::size_t layer_blocks = output_blocks + block_count(pooled, block_rows);
  const auto update = [&](Matrix NetworkWeights::* layer, std::size_t block, MatrixView slopes) {
    const std::size_t first = block * block_rows;
    Matrix gradient(std::min(block_rows, (weights_.*layer).rows() - first), slopes.columns);
    kernels::multiply_transposed(units.column_range(first, first + gradient.rows()),
                                 slopes.row_range(0, rows), gradient);
    for (std::size_t row = first; row < first + gradient.rows(); ++row)
      kernels::descend_adam(
          rate, gradient.row(row - first),
          {(weights_.*layer).row(row), (means_.*layer).row(row), (squares_.*layer).row(row)});
  };
  parallel_each(context_, layer_blocks + block_count(options_.negatives, block_rows), 1,
                [&](std::size_t task) {
                  if (task < output_blocks)
                    return update(&NetworkWeights::output, task, query_slopes_);
                  if (task < layer_blocks)
                    return update(&NetworkWeights::hidden, task - output_blocks,
                                  unit_slopes_.view().column_range(pooled, units.columns));
                  const std::size_t first = (task - layer_blocks) * block_rows;
                  const std::size_t end = std::min(first + block_rows, options_.negatives);
                  const std::size_t first_negative = first_query + options_.batch;
                  kernels::multiply_transposed(
                      chances_.view().row_range(0, rows).column_range(first, end),
                      sources_.view().row_range(first_query, first_query + rows),
                      sources_.ref().row_range(first_negative + first, first_negative + end));
                });
}

void NetworkTrainer::update_items(std::span<const Example> examples, kernels::AdamStep rate) {
  // sources × items: what each source adds to each item's slope.
  SparseMatrix uses{0, sequences_.items, {0}};
  const auto add_rows_up_to = [&](std::size_t rows) {
    uses.offsets.resize(rows + 1, uses.indices.size());
  };
  const auto add_row = [&](Index item, float weight) {
    uses.indices.push_back(item);
    uses.values.push_back(weight);
    uses.offsets.push_back(uses.indices.size());
  };
  for (const SparseMatrix& pools :
       std::span(pools_).first(block_count(examples.size(), block_rows))) {
    for (const Offset end : std::span(pools.offsets).subspan(1))
      uses.offsets.push_back(uses.indices.size() + end);
    uses.indices.insert(uses.indices.end(), pools.indices.begin(), pools.indices.end());
    uses.values.insert(uses.values.end(), pools.values.begin(), pools.values.end());
  }
  add_rows_up_to(pool_count * options_.batch);
  for (std::size_t e = 0; e < examples.size(); ++e)
    add_row(sequences_.of(examples[e].user)[examples[e].place].item, target_slopes_[e]);
  add_rows_up_to((pool_count + 1) * options_.batch);
  for (const Index item : negatives_) add_row(item, 1);
  uses.rows = uses.offsets.size() - 1;

  const SparseMatrix by_item = transpose(uses, context_);
  parallel_for(context_, by_item.rows, row_grain(by_item, 2048), [&](Block items) {
    Matrix gradient(1, options_.rank);
    for (Index item = items.begin; item < items.end; ++item) {
      if (by_item.row(item).empty()) continue;
      kernels::multiply(by_item, item, sources_, gradient);
      kernels::descend_adam(
          rate, gradient.row(0),
          {weights_.items.row(item), means_.items.row(item), squares_.items.row(item)});
    }
  });
}

double NetworkTrainer::memory(const NetworkOptions& options, double items) {
  const double units = pool_count * options.rank + options.hidden;
  const double batch =
      dense_bytes(options.batch, 3 * units + options.negatives + 2 * options.rank) +
      30.0 * pooled_steps * options.batch + 3 * dense_bytes(options.negatives, options.rank);
  return 3 * (dense_bytes(items, options.rank) +
              dense_bytes(units, options.rank + options.hidden)) +
         batch + 50 * items;
}

}  // namespace sparserec
