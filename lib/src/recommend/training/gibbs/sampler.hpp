// The Gibbs sampler of `bayes`, and the mean of its draws. It works on ratings that are scaled to a
// mean of 0 and a variance of 1.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "recommend/training/gibbs/posterior_mean.hpp"
#include "recommend/training/gibbs/side.hpp"
#include "recommend/training/gibbs/time_biases.hpp"
#include "recommend/training_data.hpp"

namespace sparserec::gibbs {

struct SamplerOptions {
  std::size_t rank = 0;
  std::size_t stored_rank = 0;
  bool uses_metadata = true;
  /// Longest first. A user has a time bias for each period of each length.
  std::vector<Time> periods;
};

struct Posterior {
  Summary summary;
  std::vector<PeriodBiases> time_biases;
  double noise = 0;  ///< The variance of a rating about its mean.
};

class Sampler {
 public:
  /// The data outlives it.
  Sampler(const TrainingData& data, const SamplerOptions& options, const Context& context);

  /// A rating is mean() + unit() times the sampler's.
  double mean() const { return mean_; }
  double unit() const { return unit_; }

  /// Draws every unknown once. Returns the draw's mean squared error.
  double sweep();
  /// The mean of the sweeps so far, of which there has been one at least.
  const Posterior& posterior();

 private:
  SparseView by_user() const { return ratings_.with_values(values_); }
  void add_time_biases(std::span<const Time> times, std::span<const Time> lengths, double users);
  void record(double noise);

  Context context_;
  SparseView ratings_;
  double mean_;
  double unit_;
  std::vector<float> values_;  ///< Scaled, and less the time biases.
  SparseMatrix by_item_;       ///< The same.
  Side users_;
  Side items_;
  std::vector<TimeBiasSampler> time_biases_;
  std::vector<float> residuals_;  ///< Only for the time biases.
  std::size_t sweeps_ = 0;

  Summary recent_;  ///< The mean of the sweeps that are not yet in the posterior.
  double recent_weight_ = 0;
  double total_weight_ = 0;
  Posterior posterior_;
};

}  // namespace sparserec::gibbs
