// The sizes, and the usual arrays, from which models estimate their memory.
#pragma once

#include "base/memory.hpp"
#include "base/settings.hpp"
#include "recommend/training_data.hpp"
#include "similarity/measure.hpp"
#include "similarity/product_memory.hpp"

namespace sparserec {

/// Of this process's data. Users and items count even if they have no entries.
struct Sizes {
  Sizes(SparseView matrix, std::size_t workers);
  /// Of the rated entries.
  explicit Sizes(const TrainingData& data);
  /// Of the positives.
  Sizes(const TrainingData& data, const Settings& settings);

  double by_user() const { return sparse_bytes(users, entries); }
  double by_item() const { return sparse_bytes(items, entries); }
  /// What transposing holds for a moment, beside both matrices.
  double transposing() const { return 12 * (users + items) + 2 * entries; }
  /// A vector for each user and each item.
  double vectors(double rank) const { return dense_bytes(users + items, rank); }
  /// What store_factors ends with: those, their biases, and the items' again for the scorer.
  double factors(double rank) const {
    return vectors(rank) + dense_bytes(items, rank) + 4 * users + 20 * items;
  }

  double users;
  double items;
  double entries;
  double threads;
};

/// Whether every process has room for its own `bytes`, so that all choose alike.
bool fits_everywhere(double bytes, const Context& context);

/// What every fit holds: the ratings with their ids, their counts and biases, and the catalogue.
double shared_memory(const TrainingData& data);
/// Of cut_validation's two parts, as training data.
double validation_memory(const TrainingData& data);

/// Of a product over the rated entries, or over the positives, under the model's `max_history`.
ProductMemory rated_product(const Settings& settings, const TrainingData& data, std::size_t stored);
ProductMemory positive_product(const Settings& settings, const TrainingData& data,
                               std::size_t stored, std::size_t min_overlap = 1);
/// What a process of a cluster adds to find neighbours: a visiting share, and a little for every
/// user.
double ring_memory(const Sizes& n, const TrainingData& data);
/// Of column_neighbors, beside its argument.
double neighbors_memory(const Sizes& n, const ProductMemory& product, std::size_t stored,
                        const Measure& measure, const Settings& settings, const TrainingData& data);

}  // namespace sparserec
