#include "recommend/training/alternating.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/all_reduce.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "linalg/products.hpp"
#include "linalg/spectrum.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/lockstep.hpp"

namespace sparserec {
namespace {

constexpr std::size_t rotation_grain = 192;
constexpr float tolerance = 1e-4F;

/// A ← A B
void rotate(MatrixRef a, MatrixView b, const Context& context) {
  PerWorker<Matrix> scratch(context);
  parallel_for(context, a.rows, rotation_grain, [&](Block block) {
    const MatrixRef rotated = scratch.get(block, rotation_grain, a.columns).ref();
    kernels::multiply(a.row_range(block.begin, block.end), b, rotated.row_range(0, block.size()));
    std::copy_n(rotated.data, block.size() * a.stride, &a(block.begin, 0));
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

Squares sum_squares(MatrixView vectors, std::span<const double> weights, const Context& context) {
  return parallel_sum<Squares>(context, vectors.rows, 512, [&](Block block) {
    Squares squares{std::vector<float>(vectors.columns)};
    for (Index row = block.begin; row < block.end; ++row) {
      const float weight = static_cast<float>(weights[row]);
      const std::span<const float> v = vectors.row(row);
      for (std::size_t c = 0; c < vectors.columns; ++c) squares.sums[c] += weight * v[c] * v[c];
      squares.weight += weight;
      squares.rows += weight > 0;
    }
    return squares;
  });
}

void add_weights(SparseView entries, const Objective& objective, std::span<double> weights,
                 const Context& context) {
  for_each_row(entries, context,
               [&](Index row) { weights[row] += objective.weight_of(entries.row(row)); });
}

/// Cholesky passes over a row only once, and needs the whole of it.
std::size_t bytes_to_cache(const Factors& factors, std::size_t steps) {
  return steps == 0 ? 0 : padded(factors.items.columns()) * sizeof(float);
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
      by_user_(entries),
      by_item_(transpose_in_stripes(entries, bytes_to_cache(factors_, steps_), context_)),
      users_{factors_.users, factors_.user_biases, std::vector<double>(entries.rows)},
      items_{factors_.items, factors_.item_biases, std::vector<double>(entries.columns)} {
  factors_.users = Matrix(entries.rows, factors_.items.columns(), context_);
  add_weights(by_user_, objective_, users_.weights, context_);
  for (const SparseView stripe : by_item_)
    add_weights(stripe, objective_, items_.weights, context_);
  all_reduce(context_, items_.weights);
}

void AlternatingLeastSquares::Side::read(Index row, std::span<float> x) const {
  std::copy_n(vectors.row(row).begin(), vectors.columns(), x.begin());
  if (!biases.empty()) x[vectors.columns()] = biases[row];
}

void AlternatingLeastSquares::Side::move(Index row, std::span<const float> x,
                                         float relaxation) const {
  const std::size_t rank = vectors.columns();
  const std::span<float> vector = vectors.row(row);
  for (std::size_t c = 0; c < rank; ++c) vector[c] += relaxation * (x[c] - vector[c]);
  if (!biases.empty()) biases[row] += relaxation * (x[rank] - biases[row]);
}

double AlternatingLeastSquares::run_epoch() {
  const double users = sum_over_ranks(context_, solve_rows(by_user_, users_, fix(items_, users_)));
  if (!std::isfinite(users)) return users;
  const FixedSide fixed = fix(users_, items_);
  const bool has_whole_items = by_item_.size() == 1 && !is_distributed(context_);
  const double items = has_whole_items ? solve_rows(by_item_.front(), items_, fixed)
                                       : solve_items_in_lockstep(fixed);
  has_started_ = true;
  return items;
}

FixedSide AlternatingLeastSquares::fix(const Side& side, const Side& other) {
  const bool is_users = &side == &users_;
  Matrix products = gram(side.vectors, context_);
  if (is_users) complete_sums(products, context_);
  const Spectrum spectrum(converted<double>(products.view()), context_);
  const Matrix basis = converted<float>(spectrum.vectors.view());
  rotate(side.vectors, basis, context_);
  // The users start at 0.
  if (is_users || has_started_) rotate(other.vectors, basis, context_);
  eigenvalues_.assign(spectrum.values.begin(), spectrum.values.end());

  Squares squares = sum_squares(side.vectors, side.weights, context_);
  if (is_users) {
    squares.sums.resize(side.vectors.columns());  // This process may have no users.
    all_reduce(context_, squares.sums);
    squares.weight = sum_over_ranks(context_, squares.weight);
    squares.rows = sum_over_ranks(context_, squares.rows);
  }
  mean_squares_ = std::move(squares.sums);
  for (float& square : mean_squares_) square /= static_cast<float>(std::max(squares.weight, 1.0));
  return {{factors_.mean, side.biases, side.vectors}, squares.rows, eigenvalues_, mean_squares_};
}

double AlternatingLeastSquares::solve_rows(SparseView entries, const Side& side,
                                           const FixedSide& fixed) const {
  PerWorker<RowSolver> solvers(context_);
  const std::size_t grain = row_grain(entries, 4096);
  return parallel_sum<double>(context_, entries.rows, grain, [&](Block block) {
    RowSolver& solver = solvers.get(block, objective_, fixed);
    const std::span<float> x = solver.unknowns();
    double squares = 0;
    for (Index row = block.begin; row < block.end; ++row) {
      if (entries.row_size(row) == 0) continue;
      side.read(row, x);
      solver.set_up(entries.row(row));
      if (steps_ > 0) {
        solver.improve({steps_, tolerance});
      } else {
        solver.solve();
      }
      side.move(row, x, relaxation());
      squares += kernels::dot(x, x);
    }
    return squares;
  });
}

double AlternatingLeastSquares::solve_items_in_lockstep(const FixedSide& users) const {
  constexpr std::size_t batch = 1 << 15;  // Bounds the scratch space.
  double squares = 0;
  for (Index first = 0; first < by_user_.columns; first += batch) {
    Matrix x(std::min<std::size_t>(batch, by_user_.columns - first), items_.unknowns());
    const auto weights = std::span(items_.weights).subspan(first, x.rows());
    for (Index r = 0; r < x.rows(); ++r) items_.read(first + r, x.row(r));
    improve_in_lockstep({by_item_, first, weights}, objective_, users, {steps_, tolerance}, x,
                        context_);
    for (Index r = 0; r < x.rows(); ++r) {
      items_.move(first + r, x.row(r), relaxation());
      squares += kernels::dot(x.row(r), x.row(r));
    }
  }
  return squares;
}

std::vector<Parameter> with_alternating_parameters(const char* epochs,
                                                   std::vector<Parameter> parameters) {
  parameters.push_back({.name = "solver",
                        .domain = one_of({"cg", "cholesky"}),
                        .default_value = "cg",
                        .help = "improve each vector by conjugate gradients, or solve for it"});
  parameters.push_back({.name = "steps",
                        .domain = integers(1, 1000),
                        .default_value = "2",
                        .help = "conjugate-gradient steps for each vector in an epoch"});
  parameters.push_back({.name = "relaxation",
                        .domain = reals(1, 1.9),
                        .default_value = "1.4",
                        .help = "each move is stretched by this factor, which saves epochs"});
  return with_epoch_parameters(epochs, std::move(parameters));
}

double alternating_memory(const Settings& settings, const TrainingData& data) {
  const Sizes n = settings.has("learn") ? Sizes(data, settings) : Sizes(data);
  const double rank = settings.real("rank");
  // Each row has a weight, and the eigenbasis takes some dozen square matrices.
  return n.by_item() + n.factors(rank) + 8 * (n.users + n.items) +
         dense_bytes((12 + 2 * n.threads) * rank, rank);
}

}  // namespace sparserec
