// sparserec_stock_spectra RATINGS RANK TOLERANCE: Spectra's own PartialSVDSolver, as a peer.

#include <Spectra/contrib/PartialSVDSolver.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <Eigen/SparseCore>
#include <string>
#include <vector>

#include "sparserec/read.hpp"
#include "stopwatch.hpp"

int main(int argc, char** argv) try {
  if (argc != 4) return 2;
  const sparserec::Ratings ratings = sparserec::read_ratings(argv[1]);
  const sparserec::SparseView view = ratings.matrix();
  const std::vector<int> offsets(view.offsets.begin(), view.offsets.end());
  const std::vector<int> indices(view.indices.begin(), view.indices.end());
  const std::vector<double> values(view.values.begin(), view.values.end());
  using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  const Matrix matrix = Eigen::Map<const Matrix>(view.rows, view.columns, offsets.back(),
                                                 offsets.data(), indices.data(), values.data());
  const int rank = std::stoi(argv[2]);
  Eigen::VectorXd found;
  Eigen::MatrixXd left;
  Eigen::MatrixXd right;
  const double seconds = sparserec::bench::seconds_of([&] {
    Spectra::PartialSVDSolver<Matrix> solver(matrix, rank, 2 * rank + 1);
    solver.compute(1000, std::stod(argv[3]));
    found = solver.singular_values();
    left = solver.matrix_U(rank);
    right = solver.matrix_V(rank);
  });
  fmt::print(R"({{"seconds": {}, "singular_values": [{}]}})", seconds,
             fmt::join(found.data(), found.data() + found.size(), ", "));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
