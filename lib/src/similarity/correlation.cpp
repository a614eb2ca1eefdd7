#include "similarity/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace sparserec {

inline void Correlator::Moments::add(float next_x, float next_y) {
  if (n == 0) {
    first_x = next_x;
    first_y = next_y;
  }
  const double dx = double{next_x} - first_x;
  const double dy = double{next_y} - first_y;
  n += 1;
  x += dx;
  y += dy;
  xx += dx * dx;
  yy += dy * dy;
  xy += dx * dy;
}

float Correlator::Moments::score(const kernels::Support& support) const {
  if (n == 0) return kernels::no_overlap;
  if (n < support.min_overlap) return support.scant_score;
  const double variances = (n * xx - x * x) * (n * yy - y * y);
  if (variances <= 0) return 0;
  const double r = std::clamp((n * xy - x * y) / std::sqrt(variances), -1.0, 1.0);
  return static_cast<float>(r * n / (n + support.shrinkage));
}

void Correlator::find_candidates(SparseRow query, SparseView columns) {
  const Offset work = candidates_.take_terms(query, columns);
  if (!is_dense(work, columns.columns)) renumber(columns.columns, work);
  room_in(candidates_.scores, candidates_.count);
}

void Correlator::renumber(Index row_count, Offset work) {
  const std::span<Index> number_of_row = room_in(number_of_row_, row_count);
  Index* next = room_in(numbers_, work).data();
  const std::span<Index> rows = room_in(candidates_.rows, work);
  Index found = 0;
  for (kernels::SparseTerm& term : candidates_.terms) {
    for (const Index row : term.y.indices) {
      const Index known = number_of_row[row];
      rows[found] = row;
      found += known == 0;
      number_of_row[row] = known == 0 ? found : known;
      *next++ = number_of_row[row] - 1;
    }
    term.y.indices = {next - term.y.size(), next};
  }
  candidates_.count = found;
  candidates_.is_listed = true;
  for (const Index row : rows.first(found)) number_of_row[row] = 0;
}

RowScores Correlator::pearson(SparseRow query, SparseView columns,
                              const kernels::Support& support) {
  find_candidates(query, columns);
  moments_.assign(candidates_.count, {});
  for (const auto& [x, y] : candidates_.terms) {
    for (std::size_t i = 0; i < y.size(); ++i) moments_[y.indices[i]].add(x, y.values[i]);
  }
  for (std::size_t c = 0; c < candidates_.count; ++c) {
    candidates_.scores[c] = moments_[c].score(support);
  }
  return candidates_.result();
}

// The pairs come in ascending order of x, and counting their levels ranks y: nothing is sorted.
Correlator::Moments Correlator::rank_moments(std::span<const Pair> pairs) {
  if (pairs.empty()) return {};
  ranks_.assign(std::ranges::max(pairs, {}, &Pair::level).level + 1, 0);
  for (const Pair& pair : pairs) ++ranks_[pair.level];
  float below = 0;
  for (float& rank : ranks_) below += std::exchange(rank, below + rank / 2);

  Moments moments;
  for (std::size_t begin = 0, end = 0; begin < pairs.size(); begin = end) {
    while (end < pairs.size() && pairs[end].x == pairs[begin].x) ++end;
    const float rank = static_cast<float>(begin + end) / 2;
    for (std::size_t i = begin; i < end; ++i) moments.add(rank, ranks_[pairs[i].level]);
  }
  return moments;
}

RowScores Correlator::spearman(SparseRow query, SparseView columns,
                               const kernels::Support& support) {
  find_candidates(query, columns);
  std::ranges::sort(candidates_.terms, {}, &kernels::SparseTerm::x);
  ends_.assign(candidates_.count + 1, 0);
  for (const kernels::SparseTerm& term : candidates_.terms) {
    for (const Index c : term.y.indices) ++ends_[c + 1];
  }
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  pairs_.resize(ends_.back());
  for (const auto& [x, y] : candidates_.terms) {
    for (std::size_t i = 0; i < y.size(); ++i) {
      pairs_[ends_[y.indices[i]]++] = {x, static_cast<Index>(y.values[i])};
    }
  }
  for (std::size_t c = 0, begin = 0; c < candidates_.count; begin = ends_[c++]) {
    const auto pairs = std::span(pairs_).subspan(begin, ends_[c] - begin);
    candidates_.scores[c] = rank_moments(pairs).score(support);
  }
  return candidates_.result();
}

}  // namespace sparserec
