#include "recommend/training/gibbs/time_biases.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/csr.hpp"
#include "recommend/training/gibbs/distributions.hpp"

namespace sparserec::gibbs {

TimeBiasSampler::TimeBiasSampler(SparseView ratings, std::span<const Time> times, Time length)
    : ratings_(ratings),
      expected_{length, {ratings.rows, period_count(length)}},
      slots_(times.size()) {
  SparseMatrix& cells = expected_.biases;
  std::vector<Index> periods;
  for (Index user = 0; user < ratings.rows; ++user) {
    const std::span<const Time> own = times.subspan(ratings.offsets[user], ratings.row_size(user));
    periods.clear();
    for (const Time time : own) periods.push_back(time / length);
    std::ranges::sort(periods);
    periods.erase(std::ranges::unique(periods).begin(), periods.end());
    for (std::size_t j = 0; j < own.size(); ++j) {
      slots_[ratings.offsets[user] + j] =
          std::ranges::lower_bound(periods, own[j] / length) - periods.begin();
    }
    cells.indices.insert(cells.indices.end(), periods.begin(), periods.end());
    cells.offsets.push_back(cells.indices.size());
  }
  cells.values.resize(cells.entries());
  biases_.resize(cells.entries());
}

void TimeBiasSampler::draw(std::span<const float> user_precisions,
                           std::span<const float> item_precisions, std::span<float> values,
                           std::span<float> residuals, const Random& random,
                           const Context& context) {
  struct Period {
    float weight = 0;
    float weighted_errors = 0;
    float change = 0;
  };
  SparseMatrix& cells = expected_.biases;
  const auto draw_block = [&](Block block) {
    std::vector<Period> periods;
    double squares = 0;
    for (Index user = block.begin; user < block.end; ++user) {
      periods.assign(cells.view().row_size(user), {});
      for (Offset at = ratings_.offsets[user]; at < ratings_.offsets[user + 1]; ++at) {
        const float weight = user_precisions[user] * item_precisions[ratings_.indices[at]];
        periods[slots_[at]].weight += weight;
        periods[slots_[at]].weighted_errors += weight * residuals[at];
      }
      Random own = random.at(user);
      for (Offset cell = cells.offsets[user]; Period & period : periods) {
        const double variance = 1 / (precision_ + period.weight);
        const double mean = (period.weighted_errors + period.weight * biases_[cell]) * variance;
        const auto bias = static_cast<float>(mean + own.normal() * std::sqrt(variance));
        period.change = bias - biases_[cell];
        squares += bias * bias;
        cells.values[cell] = static_cast<float>(mean);
        biases_[cell++] = bias;
      }
      for (Offset at = ratings_.offsets[user]; at < ratings_.offsets[user + 1]; ++at) {
        values[at] -= periods[slots_[at]].change;
        residuals[at] -= periods[slots_[at]].change;
      }
    }
    return squares;
  };
  const auto squares =
      parallel_sum<double>(context, ratings_.rows, row_grain(ratings_), draw_block);
  Random shared = random.at(ratings_.rows);
  precision_ = Precision{2.0 + biases_.size(), 0.02 + squares}.draw(shared);
}

}  // namespace sparserec::gibbs
