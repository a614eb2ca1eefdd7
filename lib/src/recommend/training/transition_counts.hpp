// What follows what. Two steps of a sequence of L that stand `gap` apart add
//
//   gap_decay^(gap − 1) L^−length_damping × the links across the pauses between them
//
// to T from the earlier item to the later, and `backward` times that the other way. T_ji is then
// raised to 1 − saturation, and divided by n_i^target_damping. It takes O(steps × 20) time, and
// holds one row at a time whole.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "recommend/decay.hpp"
#include "recommend/scorers/transitions.hpp"
#include "recommend/training/sequences.hpp"

namespace sparserec {

class TransitionCounter {
 public:
  /// It borrows the sequences. Under `decay` a pair has the age of its source.
  TransitionCounter(const Sequences& sequences, Decay decay, const Context& context);

  /// n: each item's steps.
  const std::vector<Index>& counts() const { return counts_; }
  /// The `stored` largest of each row, off the diagonal.
  SparseMatrix count(const SequenceRules& rules, std::size_t stored, const Context& context) const;

  static double memory(const TrainingData& data, double stored);

 private:
  struct Visit {
    Index user;
    Index place;  ///< In their sequence.
  };

  const Sequences& sequences_;
  Decay decay_;
  std::vector<Index> counts_;
  std::vector<Offset> offsets_;
  std::vector<Visit> visits_;  // By item.
};

}  // namespace sparserec
