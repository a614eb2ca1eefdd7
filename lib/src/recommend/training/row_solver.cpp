#include "recommend/training/row_solver.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/vector.hpp"

namespace sparserec {

float Objective::weight_of(SparseRow row) const {
  return has_confidence ? std::accumulate(row.values.begin(), row.values.end(), 0.0F)
                        : static_cast<float>(row.size());
}

RowSolver::RowSolver(const Objective& objective, const FixedSide& fixed)
    : objective_(objective),
      fixed_(fixed),
      problem_{{.vectors = fixed.factors.vectors,
                .has_intercept = objective.penalties.bias.has_value()}},
      vectors_(3, problem_.observations.unknowns()),
      gradient_(problem_.observations.unknowns()) {}

void RowSolver::set_up(SparseRow row) { set_up(row, objective_.weight_of(row)); }

kernels::Observations RowSolver::observe(SparseRow row, Index first, kernels::Pass pass) {
  const MatrixView vectors = fixed_.factors.vectors;
  kernels::Observations seen{.vectors = vectors.row_range(first, vectors.rows),
                             .rows = row.indices,
                             .has_intercept = objective_.penalties.bias.has_value()};
  if (pass == kernels::Pass::residual) {
    seen.targets = objective_.is_implicit() ? row.values : residuals(row, first);
  }
  if (objective_.has_confidence) seen.weights = row.values;
  return seen;
}

void RowSolver::set_up(SparseRow row, float weight) {
  const kernels::Observations& seen = problem_.observations =
      observe(row, 0, kernels::Pass::residual);
  const std::size_t rank = seen.vectors.columns;
  const std::span<float> ridge = vectors_.row(1);
  std::ranges::fill(ridge,
                    objective_.penalties.vector.at(weight + objective_.pair_weight * fixed_.rows));
  kernels::add_scaled(static_cast<float>(objective_.pair_weight), fixed_.eigenvalues, ridge);
  if (seen.has_intercept) ridge[rank] = objective_.penalties.bias->at(weight);

  const std::span<float> diagonal = vectors_.row(2);
  std::ranges::copy(ridge, diagonal.begin());
  kernels::add_scaled(weight, fixed_.mean_squares, diagonal);
  if (seen.has_intercept) diagonal[rank] += weight;
  problem_.ridge = ridge;
  problem_.preconditioner = diagonal;
}

std::span<const float> RowSolver::residuals(SparseRow row, Index first) {
  const auto mean = static_cast<float>(fixed_.factors.mean);
  const std::span<const float> biases = fixed_.factors.biases.subspan(first);
  residuals_.resize(row.size());
  for (std::size_t j = 0; j < row.size(); ++j) {
    residuals_[j] = row.values[j] - mean - biases[row.indices[j]];
  }
  return residuals_;
}

const kernels::NormalEquations& RowSolver::solve() {
  if (!equations_) equations_.emplace(vectors_.columns());
  equations_->clear();
  equations_->add(problem_.observations);
  equations_->add_ridge(problem_.ridge);
  equations_->factorize();
  std::ranges::copy(equations_->right_side(), unknowns().begin());
  equations_->solve(unknowns());
  return *equations_;
}

}  // namespace sparserec
