// eigen_host RATINGS: uses Eigen beside the library, and prints the RMSE of svd on five folds.

#include <Eigen/Eigenvalues>
#include <cmath>
#include <cstdio>
#include <sparserec/evaluate.hpp>
#include <sparserec/read.hpp>
#include <sparserec/svd.hpp>

namespace {

/// By a dense eigendecomposition: the same templates that the library instantiates.
double largest_singular_value(sparserec::SparseView matrix) {
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(matrix.columns, matrix.columns);
  for (sparserec::Index user = 0; user < matrix.rows; ++user) {
    const sparserec::SparseRow row = matrix.row(user);
    for (std::size_t i = 0; i < row.size(); ++i) {
      for (std::size_t j = 0; j < row.size(); ++j) {
        gram(row.indices[i], row.indices[j]) += row.values[i] * row.values[j];
      }
    }
  }
  return std::sqrt(Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(gram).eigenvalues().maxCoeff());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const sparserec::Ratings ratings = sparserec::read_ratings(argv[1]);
  const double ours = sparserec::truncated_svd(ratings.matrix(), {.rank = 5}).singular_values[0];
  if (std::abs(ours / largest_singular_value(ratings.matrix()) - 1) > 1e-6) return 1;

  const auto evaluation = sparserec::evaluate(sparserec::split(ratings, "kfold"), {{"svd"}});
  std::printf("%.17g\n", evaluation.results[0].find("rmse")->mean.value);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
