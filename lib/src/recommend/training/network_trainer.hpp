// Trains a SequenceNetwork to tell each step's item from a sample of others.
//
//   objective  −Σ_steps log softmax(s)_target, over the target and negatives that a batch shares.
//              Those are drawn by √popularity, and their scores lose the logarithm of their
//              expected number of draws (Bengio and Senécal 2008)
//   solution   AdamW. An item's vector moves only in the batches that use it
//   threads    take fixed blocks of a batch's rows, and then fixed blocks of the weights
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "kernels/network.hpp"
#include "recommend/scorers/sequence_network.hpp"
#include "recommend/training/sequences.hpp"

namespace sparserec {

struct NetworkWeights {
  Matrix items;
  Matrix hidden;
  Matrix output;

  SequenceNetwork view() const { return {items, hidden, output}; }
};

struct NetworkOptions {
  std::size_t rank = 0;  ///< This and the next three are multiples of 16.
  std::size_t hidden = 0;
  std::size_t negatives = 0;
  std::size_t batch = 0;
  double step = 0;
  double reg = 0;
  double dropout = 0;
  /// Keeps a user's earlier items from being their negatives, so the network need not learn that.
  bool masks_history = false;
};

class NetworkTrainer {
 public:
  /// A step to predict, which is not the first of its sequence.
  struct Example {
    Index user;
    Index place;
  };

  /// It borrows the sequences.
  NetworkTrainer(const Sequences& sequences, const NetworkOptions& options, const Context& context);

  /// One step on up to `batch` examples. Returns their loss.
  double descend(std::span<const Example> examples, Random random);
  const NetworkWeights& weights() const { return weights_; }

  static double memory(const NetworkOptions& options, double items);

 private:
  void draw_negatives(Random random);
  double propagate(std::span<const Example> examples, Block rows, Random random);
  double score(std::span<const Example> examples, Block rows);
  void update_layers(std::size_t rows, kernels::AdamStep rate);
  void update_items(std::span<const Example> examples, kernels::AdamStep rate);

  const Sequences& sequences_;
  NetworkOptions options_;
  const Context& context_;
  NetworkWeights weights_;
  NetworkWeights means_;
  NetworkWeights squares_;
  std::size_t steps_ = 0;
  std::vector<double> draw_bounds_;  // For each item, the expected draws of it and all before it.

  // Of one batch. The last column of the negatives stands for each row's own target.
  std::vector<Index> negatives_;     // Ascending.
  std::vector<Index> first_column_;  // For each item, among those, or no_index.
  std::vector<float> corrections_;
  Matrix negative_vectors_;
  Matrix negative_columns_;          // The same, transposed.
  std::vector<SparseMatrix> pools_;  // For each block of rows.
  Matrix units_;
  Matrix unit_slopes_;
  Matrix query_slopes_;
  Matrix chances_;
  std::vector<float> target_slopes_;
  Matrix
      sources_;  // What the items' slopes are sums of: pools' slopes, queries, negatives' slopes.
};

}  // namespace sparserec
