#include "training/alternating.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/vector.hpp"
#include "linalg/dense.hpp"
#include "linalg/products.hpp"

namespace sparserec {
namespace {

constexpr std::size_t turn_grain = 192;

struct Eigenbasis {
  std::vector<float> values;
  Matrix vectors;  ///< By columns.
};

Eigenbasis eigenbasis(MatrixView symmetric) {
  const std::size_t n = symmetric.rows;
  std::vector<double> work(n * n);
  for (std::size_t r = 0; r < n; ++r) std::copy_n(&symmetric(r, 0), n, &work[r * n]);
  const std::vector<double> values = symmetric_eigen(work, n);
  Eigenbasis basis{std::vector<float>(n), Matrix(n, n)};
  for (std::size_t c = 0; c < n; ++c) {
    basis.values[c] = static_cast<float>(std::max(values[c], 0.0));
    for (std::size_t r = 0; r < n; ++r) basis.vectors(r, c) = static_cast<float>(work[c * n + r]);
  }
  return basis;
}

/// A ← A B
void turn(MatrixRef a, MatrixView b, const Context& context) {
  PerWorker<Matrix> scratch(context);
  parallel_for(context, a.rows, turn_grain, [&](Block block) {
    const MatrixRef turned = scratch.get(block, turn_grain, a.columns).ref();
    kernels::multiply(a.row_range(block.begin, block.end), b, turned.row_range(0, block.size()));
    std::copy_n(turned.data, block.size() * a.stride, &a(block.begin, 0));
  });
}

/// Weighted sums of each coordinate's square, over rows.
struct Squares {
  std::vector<float> sums;
  double weight = 0;
  double rows = 0;

  void operator+=(const Squares& other) {
    sums.resize(other.sums.size());
    kernels::add_scaled(1, other.sums, sums);
    weight += other.weight;
    rows += other.rows;
  }
};

Squares sum_squares(MatrixView vectors, SparseView entries, const Objective& objective,
                    const Context& context) {
  return parallel_sum<Squares>(context, vectors.rows, 512, [&](Block block) {
    Squares squares{std::vector<float>(vectors.columns)};
    for (Index row = block.begin; row < block.end; ++row) {
      const float weight = objective.weight_of(entries.row(row));
      const std::span<const float> v = vectors.row(row);
      for (std::size_t c = 0; c < vectors.columns; ++c) squares.sums[c] += weight * v[c] * v[c];
      squares.weight += weight;
      squares.rows += entries.row_size(row) > 0;
    }
    return squares;
  });
}

}  // namespace

AlternatingLeastSquares::AlternatingLeastSquares(SparseView entries, const Objective& objective,
                                                 Factors start, const Settings& settings,
                                                 Context context)
    : objective_(objective),
      context_(std::move(context)),
      steps_(settings.text("solver") == "cg" ? settings.integer("steps") : 0),
      relaxation_(static_cast<float>(settings.real("relaxation"))),
      factors_(std::move(start)),
      by_item_(transpose(entries, context_)),
      users_{entries, factors_.users, factors_.user_biases},
      items_{by_item_, factors_.items, factors_.item_biases} {
  factors_.users = Matrix(entries.rows, factors_.items.columns());
}

double AlternatingLeastSquares::run_epoch() {
  const double users = solve_rows(users_, fix(items_, users_));
  if (!std::isfinite(users)) return users;
  const double items = solve_rows(items_, fix(users_, items_));
  has_started_ = true;
  return items;
}

FixedSide AlternatingLeastSquares::fix(const Side& side, const Side& other) {
  Eigenbasis basis = eigenbasis(gram(side.vectors, context_));
  turn(side.vectors, basis.vectors, context_);
  turn(other.vectors, basis.vectors, context_);
  eigenvalues_ = std::move(basis.values);

  Squares squares = sum_squares(side.vectors, side.entries, objective_, context_);
  typical_ = std::move(squares.sums);
  for (float& square : typical_) square /= static_cast<float>(std::max(squares.weight, 1.0));
  return {{factors_.mean, side.biases, side.vectors}, squares.rows, eigenvalues_, typical_};
}

double AlternatingLeastSquares::solve_rows(const Side& side, const FixedSide& fixed) const {
  const std::size_t rank = side.vectors.columns();
  const bool has_biases = !side.biases.empty();
  // A move away from the random start is not worth prolonging.
  const float stretch = has_started_ ? relaxation_ : 1;
  PerWorker<RowSolver> solvers(context_);
  const std::size_t grain = row_grain(side.entries, 4096);
  return parallel_sum<double>(context_, side.entries.rows, grain, [&](Block block) {
    RowSolver& solver = solvers.get(block, objective_, fixed);
    const std::span<float> x = solver.unknowns();
    double squares = 0;
    for (Index row = block.begin; row < block.end; ++row) {
      if (side.entries.row_size(row) == 0) continue;
      const std::span<float> vector = side.vectors.row(row).first(rank);
      std::ranges::copy(vector, x.begin());
      if (has_biases) x[rank] = side.biases[row];
      solver.pose(side.entries.row(row));
      if (steps_ > 0) {
        solver.improve({steps_, 1e-4F});
      } else {
        solver.solve();
      }
      for (std::size_t c = 0; c < rank; ++c) vector[c] += stretch * (x[c] - vector[c]);
      if (has_biases) side.biases[row] += stretch * (x[rank] - side.biases[row]);
      squares += kernels::dot(x, x);
    }
    return squares;
  });
}

std::vector<Parameter> with_alternating_parameters(const char* epochs,
                                                   std::vector<Parameter> parameters) {
  parameters.push_back({.name = "solver",
                        .domain = one_of({"cg", "cholesky"}),
                        .preset = "cg",
                        .help = "improve each vector by conjugate gradients, or solve for it"});
  parameters.push_back({.name = "steps",
                        .domain = integers(1, 1000),
                        .preset = "2",
                        .help = "conjugate-gradient steps for each vector in an epoch"});
  parameters.push_back({.name = "relaxation",
                        .domain = reals(1, 1.9),
                        .preset = "1.4",
                        .help = "each move is stretched by this factor, which saves epochs"});
  return with_epoch_parameters(epochs, std::move(parameters));
}

double alternating_memory(const Settings& settings, const TrainingData& data) {
  const double row_bytes = sizeof(float) * padded(settings.integer("rank"));
  const double copies_of_entries = 2 * 8.0 * data.all().size();
  // The items' vectors are stored twice, and the eigenbasis takes some dozen square matrices.
  return copies_of_entries +
         row_bytes * (data.users() + 2.0 * data.items() + 12.0 * settings.integer("rank"));
}

}  // namespace sparserec
