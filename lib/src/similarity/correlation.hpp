// Correlations over the overlap, in double precision. A side that is constant there gives 0.
#pragma once

#include <span>
#include <vector>

#include "similarity/product.hpp"

namespace sparserec {

/// Scratch space for one thread, in which the scores live. Row c of `columns` holds every row's
/// entry in column c.
class Correlator {
 public:
  RowScores pearson(SparseRow query, SparseView columns, const kernels::Support& support);
  /// Ranks are taken within each overlap, and ties share their mean rank. The values of `columns`
  /// must be levels, as Weighting makes them.
  RowScores spearman(SparseRow query, SparseView columns, const kernels::Support& support);

 private:
  /// Sums of the differences from the first pair. A large mean then costs no digits, and a constant
  /// has a variance of exactly 0.
  struct Moments {
    float first_x = 0, first_y = 0;
    double n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;

    void add(float next_x, float next_y);
    float score(const kernels::Support& support) const;
  };
  struct Pair {
    float x = 0;
    Index level = 0;
  };

  /// Afterwards the terms' indices are the candidates' numbers.
  void find_candidates(SparseRow query, SparseView columns);
  void renumber(Index row_count, Offset work);
  Moments rank_moments(std::span<const Pair> pairs);

  Candidates candidates_;
  std::vector<Index> number_of_row_;  // From 1; all 0 between calls.
  std::vector<Index> numbers_;
  std::vector<Moments> moments_;
  std::vector<Pair> pairs_;
  std::vector<Offset> ends_;
  std::vector<float> ranks_;
};

}  // namespace sparserec
