// Time biases: the ratings that a user gave in one period share an offset. It is normal, with a
// variance that is learnt for each length of period.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "recommend/scorers/time_biases.hpp"

namespace sparserec::gibbs {

class TimeBiasSampler {
 public:
  /// `times` has one for each rating. It keeps the view of the ratings.
  TimeBiasSampler(SparseView ratings, std::span<const Time> times, Time length);

  /// The means that the biases were last drawn around.
  const PeriodBiases& expected() const { return expected_; }

  /// Draws the biases and their variance, and takes the change off `values` and `residuals`.
  void draw(std::span<const float> user_precisions, std::span<const float> item_precisions,
            std::span<float> values, std::span<float> residuals, const Random& random,
            const Context& context);

 private:
  SparseView ratings_;
  PeriodBiases expected_;
  std::vector<float> biases_;
  std::vector<Index> slots_;  ///< For each rating, the place of its period among the user's.
  double precision_ = 50;
};

}  // namespace sparserec::gibbs
