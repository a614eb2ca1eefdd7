#include "recommend/training/gibbs/side.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/normal_equations.hpp"
#include "kernels/sparse_row.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "linalg/products.hpp"

namespace sparserec::gibbs {
namespace {

/// Added to each squared error, so that ratings which fit exactly leave the precisions finite.
constexpr float least_variance = 1e-3F;

/// At which p_u · q_i has about an eighth of the ratings' variance, if the links add as much again.
double starting_variance(std::size_t rank) { return 0.18 / std::sqrt(rank); }

struct Totals {
  double rows = 0;
  double precisions = 0;
  double squared_errors = 0;

  void operator+=(const Totals& other) {
    rows += other.rows;
    precisions += other.precisions;
    squared_errors += other.squared_errors;
  }
};

}  // namespace

/// One row's regression on the other side.
struct Side::Workspace {
  explicit Workspace(std::size_t width) : equations(width) {}

  /// A = Λ + Σ_j τ τ_j v_j v_jᵀ and b = Λ m + Σ_j τ τ_j (r_j − b_j) v_j
  void set_up(MatrixView prior_precision, std::span<const float> prior_right_side, float precision,
              SparseRow rated, const Side& other) {
    for (std::vector<float>* values : {&errors, &weights, &targets}) values->resize(rated.size());
    for (std::size_t j = 0; j < rated.size(); ++j) {
      errors[j] = rated.values[j] - other.biases_[rated.indices[j]];
      weights[j] = precision * other.precisions_[rated.indices[j]];
      targets[j] = weights[j] * errors[j];
    }
    std::copy_n(prior_precision.data, prior_precision.rows * prior_precision.stride,
                equations.matrix().data);
    std::ranges::copy(prior_right_side, equations.right_side().begin());
    equations.add({other.regressors_, rated.indices, targets, weights});
  }

  kernels::NormalEquations equations;
  std::vector<float> errors;
  std::vector<float> weights;
  std::vector<float> targets;
};

Side::Side(Features features, std::size_t rank, double prior_strength, const Random& random)
    : vectors_(features.rows_with.columns, rank + 1),
      expected_(vectors_),
      regressors_(vectors_),
      biases_(vectors_.rows()),
      precisions_(vectors_.rows(), 1),
      prior_strength_(prior_strength),
      prior_(std::move(features), rank + 1, starting_variance(rank)) {
  const auto deviation = static_cast<float>(std::sqrt(starting_variance(rank)));
  for (Index row = 0; row < vectors_.rows(); ++row) {
    Random own = random.at(row);
    const std::span<float> factors = regressors_.row(row).first(rank);
    fill_normal(factors, own);
    for (float& value : factors) value *= deviation;
    regressors_(row, rank) = 1;
  }
}

double Side::draw_rows(SparseView ratings, const Side& other, Overrelaxation relaxation,
                       const Random& random, std::span<float> residuals, const Context& context) {
  const Matrix precision = converted<float>(prior_.precision().view());
  multiply(prior_.means(), precision, expected_, context);  // Λ m, until each row is drawn.
  PerWorker<Workspace> workspaces(context);
  const auto draw_block = [&](Block block) {
    Workspace& work = workspaces.get(block, vectors_.columns());
    Totals totals;
    for (Index row = block.begin; row < block.end; ++row) {
      const SparseRow rated = ratings.row(row);
      if (rated.empty()) continue;
      Random own = random.at(row);
      work.set_up(precision, expected_.row(row), precisions_[row], rated, other);
      draw_vector(row, relaxation, own, work);
      const double squared_errors = draw_precision(row, rated, other, own, work);
      totals += {1, precisions_[row], squared_errors};
      if (!residuals.empty()) std::ranges::copy(work.errors, &residuals[ratings.offsets[row]]);
    }
    return totals;
  };
  const auto totals =
      parallel_sum<Totals>(context, ratings.rows, row_grain(ratings, 2048), draw_block);
  Random shared = random.at(ratings.rows);
  typical_variance_ =
      Precision{2 + prior_strength_ * totals.rows, 2 + prior_strength_ * totals.precisions}.draw(
          shared);
  return totals.squared_errors;
}

// x ~ N(A⁻¹b, A⁻¹)
void Side::draw_vector(Index row, Overrelaxation relaxation, Random& random, Workspace& work) {
  kernels::NormalEquations& equations = work.equations;
  const std::size_t rank = vectors_.columns() - 1;
  const std::span<float> mean = expected_.row(row);
  const std::span<float> noise = equations.right_side();
  equations.factorize();
  std::ranges::copy(equations.right_side(), mean.begin());
  equations.solve(mean);
  fill_normal(noise.first(rank + 1), random);
  equations.solve_upper(noise);

  const std::span<float> x = vectors_.row(row);
  for (std::size_t k = 0; k <= rank; ++k) x[k] = relaxation.step(x[k], mean[k], noise[k]);
  std::copy_n(x.begin(), rank, regressors_.row(row).begin());
  biases_[row] = x[rank];
}

double Side::draw_precision(Index row, SparseRow rated, const Side& other, Random& random,
                            Workspace& work) {
  kernels::subtract_dots(vectors_.row(row), other.regressors_, rated.indices, work.errors);
  for (std::size_t j = 0; j < rated.size(); ++j) {
    work.targets[j] = work.errors[j] * work.errors[j] + least_variance;
  }
  const double squares = kernels::dot(work.weights, work.targets) / precisions_[row];
  const Precision posterior{prior_strength_ + rated.size(),
                            prior_strength_ * typical_variance_ + squares};
  precisions_[row] = static_cast<float>(posterior.draw(random));
  return kernels::dot(work.errors, work.errors);
}

void Side::draw_prior(bool with_precisions, Overrelaxation relaxation, const Random& random,
                      const Context& context) {
  prior_.draw_links(vectors_, relaxation, random.at(0), context);
  if (with_precisions) prior_.draw_precisions(vectors_, random.at(1), context);
}

}  // namespace sparserec::gibbs
