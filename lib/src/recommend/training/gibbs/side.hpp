// The users or the items of a Gibbs sampler. Each row has a vector x = (factors, bias) and a share
// τ of its ratings' precision:
//   r_ui ~ N(p_u · q_i + b_u + b_i, 1 / (τ_u τ_i)).
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "recommend/training/gibbs/row_prior.hpp"

namespace sparserec::gibbs {

class Side {
 public:
  /// `prior_strength` is the weight, in ratings, of the prior that all rows are equally noisy.
  Side(Features features, std::size_t rank, double prior_strength, const Random& random);

  MatrixView vectors() const { return vectors_; }
  /// The means that the vectors were last drawn around: their average is the less noisy.
  MatrixView expected() const { return expected_; }
  std::span<const float> precisions() const { return precisions_; }
  const RowPrior& prior() const { return prior_; }

  /// Draws each row's vector and then its τ, given the other side. Unless `residuals` is empty, it
  /// gets each rating's error. Returns the sum of their squares.
  double draw_rows(SparseView ratings, const Side& other, Overrelaxation relaxation,
                   const Random& random, std::span<float> residuals, const Context& context);
  /// Draws the links, and then perhaps the precisions.
  void draw_prior(bool with_precisions, Overrelaxation relaxation, const Random& random,
                  const Context& context);

 private:
  struct Workspace;

  void draw_vector(Index row, Overrelaxation relaxation, Random& random, Workspace& work);
  /// Returns the sum of the squared errors, which it leaves in the workspace.
  double draw_precision(Index row, SparseRow rated, const Side& other, Random& random,
                        Workspace& work);

  Matrix vectors_;
  Matrix expected_;
  // The vectors as the other side's regressions take them: (factors, 1), and the bias apart.
  Matrix regressors_;
  std::vector<float> biases_;
  std::vector<float> precisions_;
  double prior_strength_;
  double typical_variance_ = 1;  ///< τ ~ Gamma with the mean 1 / this.
  RowPrior prior_;
};

}  // namespace sparserec::gibbs
