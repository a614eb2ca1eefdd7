#include "sparserec/svd.hpp"

#include <Eigen/SVD>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/random.hpp"
#include "kernels/instruction_sets.hpp"
#include "linalg/solver_choice.hpp"
#include "linalg/truncated_svd.hpp"
#include "support/ranks.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

using Values = std::vector<double>;

/// By Eigen's Jacobi method, which shares nothing with ours.
Values dense_values(const Dense& a) {
  Eigen::MatrixXd matrix(a.size(), a[0].size());
  for (Eigen::Index r = 0; r < matrix.rows(); ++r) std::ranges::copy(a[r], matrix.row(r).begin());
  const Eigen::VectorXd values = Eigen::JacobiSVD<Eigen::MatrixXd>(matrix).singularValues();
  return {values.begin(), values.end()};
}

SparseMatrix tabulate(Index rows, Index columns, FunctionRef<double(Index, Index)> entry) {
  Dense dense(rows, Values(columns));
  for (Index r = 0; r < rows; ++r) {
    for (Index c = 0; c < columns; ++c) dense[r][c] = entry(r, c);
  }
  return to_sparse(dense);
}

SparseMatrix diagonal(const Values& values) {
  const auto size = static_cast<Index>(values.size());
  SparseMatrix matrix{size, size, {0}, {}, {values.begin(), values.end()}};
  for (Index i = 0; i < size; ++i) {
    matrix.indices.push_back(i);
    matrix.offsets.push_back(i + 1);
  }
  return matrix;
}

Values sequence(std::size_t count, FunctionRef<double(double)> term) {
  Values values;
  while (values.size() < count) values.push_back(static_cast<float>(term(values.size())));
  return values;
}

/// A sum of random outer products with these weights.
SparseMatrix with_weights(Index rows, Index columns, const Values& weights, Random& random) {
  Dense dense(rows, Values(columns));
  for (const double weight : weights) {
    const Values right = sequence(columns, [&](double) { return random.normal(); });
    for (Values& row : dense) {
      const double left = weight * random.normal();
      for (Index c = 0; c < columns; ++c) row[c] += left * right[c];
    }
  }
  return to_sparse(dense);
}

void check_orthonormal(const std::vector<float>& vectors, std::size_t rank) {
  const float* entries = vectors.data();
  double worst = 0;
  for (std::size_t i = 0; i < rank; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double error = i == j ? -1 : 0;
      for (std::size_t at = 0, end = vectors.size(); at < end; at += rank) {
        error += double{entries[at + i]} * entries[at + j];
      }
      if (std::isnan(error) || std::abs(error) > worst) worst = std::abs(error);
    }
  }
  CHECK(worst < 2e-5);
}

/// ‖Av − σu‖ and ‖Aᵀu − σv‖ for triplet k, and the rule for its sign.
void check_triplet(SparseView a, const Svd& svd, std::size_t k) {
  const std::size_t rank = svd.rank();
  const double value = svd.singular_values[k];
  Values left = sequence(a.rows, [&](std::size_t r) { return svd.u[r * rank + k]; });
  Values right = sequence(a.columns, [&](std::size_t c) { return svd.v[c * rank + k]; });
  CHECK(std::ranges::max(right) >= -std::ranges::min(right));
  for (Values* side : {&left, &right}) {
    for (double& entry : *side) entry *= -value;
  }
  for (Index r = 0; r < a.rows; ++r) {
    for (Offset at = a.offsets[r]; at < a.offsets[r + 1]; ++at) {
      left[r] += double{a.values[at]} * svd.v[a.indices[at] * rank + k];
      right[a.indices[at]] += double{a.values[at]} * svd.u[r * rank + k];
    }
  }
  const auto norm = [](const Values& x) {
    return std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
  };
  CHECK(std::max(norm(left), norm(right)) <= 2e-4 * value + 2e-5 * svd.singular_values[0]);
}

void check_values(const Values& found, const Values& expected) {
  REQUIRE(found.size() <= expected.size());
  CHECK(std::ranges::is_sorted(found, std::greater{}));
  for (std::size_t k = 0; k < found.size(); ++k) {
    INFO("value ", k, ": ", found[k], " for ", expected[k]);
    CHECK(std::abs(found[k] - expected[k]) <= 1e-6 * expected[k] + 1e-12 * expected[0]);
  }
}

constexpr std::array solvers{SvdSolver::block, SvdSolver::spectra};

/// Each solver against the expected values, and against the other.
void check_svd(const SparseMatrix& a, std::size_t rank, const Values& expected,
               const Context& context = {}) {
  INFO(a.rows, " × ", a.columns, " at rank ", rank);
  Values others;
  for (const SvdSolver solver : solvers) {
    CAPTURE(solver);
    const Svd svd = truncated_svd(a, {.rank = rank, .solver = solver}, context);
    REQUIRE(svd.rank() == rank);
    CHECK(svd.solver == solver);
    check_values(svd.singular_values, expected);
    if (!others.empty()) check_values(svd.singular_values, others);
    others = svd.singular_values;
    check_orthonormal(svd.u, rank);
    check_orthonormal(svd.v, rank);
    for (const std::size_t k : {std::size_t{0}, rank / 2, rank - 1}) check_triplet(a, svd, k);
  }
}

double largest_difference(const std::vector<float>& a, const std::vector<float>& b) {
  REQUIRE(a.size() == b.size());
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    largest = std::max<double>(largest, std::abs(a[i] - b[i]));
  return largest;
}

/// Values that crowd below 1, the more tightly the higher the power.
Values crowded(double power) {
  return sequence(500, [&](double k) { return 1 - std::pow(k / 500, power); });
}

/// The SVD that two processes find, of which the first holds the rows before `cut`.
Svd on_two_processes(SparseView a, Index cut, const SvdOptions& options,
                     std::size_t memory = 1 << 30) {
  const Dense whole = to_dense(a);
  const std::array parts{to_sparse({whole.begin(), whole.begin() + cut}),
                         to_sparse({whole.begin() + cut, whole.end()})};
  std::array<Svd, 2> found;
  on_two_ranks([&](int rank, Context context) {
    if (rank == 1) context.memory_limit = memory;
    found[rank] = truncated_svd(parts[rank], options, context);
  });
  CHECK(found[0].solver == found[1].solver);
  CHECK(found[0].singular_values == found[1].singular_values);
  CHECK(found[0].v == found[1].v);
  found[0].u.insert(found[0].u.end(), found[1].u.begin(), found[1].u.end());
  check_orthonormal(found[0].u, found[0].rank());
  return found[0];
}

/// Counts the products that pass through it, by precision.
struct CountingOperator final : LinearOperator {
  explicit CountingOperator(SparseView matrix) : base(matrix, Context{}) {}

  std::size_t rows() const override { return base.rows(); }
  std::size_t columns() const override { return base.columns(); }
  void apply(Transpose side, MatrixView x, MatrixRef y, const Context& context) const override {
    ++singles;
    base.apply(side, x, y, context);
  }
  void apply(Transpose side, MatrixSpan<const double> x, MatrixSpan<double> y,
             const Context& context) const override {
    ++doubles;
    base.apply(side, x, y, context);
  }

  SparseOperator base;
  mutable int singles = 0;
  mutable int doubles = 0;
};

}  // namespace

TEST_CASE("the SVD of matrices of low rank, or with a side of one") {
  check_svd(tabulate(6, 5, [](Index, Index) { return 1; }), 1, {std::sqrt(30)});
  check_svd(tabulate(50, 40, [](Index, Index) { return 5; }), 1, {std::sqrt(50000)});
  check_svd(tabulate(6, 5, [](Index r, Index c) { return r == 2 && c == 3 ? 4 : 0; }), 2, {4, 0});
  check_svd(tabulate(40, 70, [](Index, Index) { return 0; }), 40, Values(40));
  check_svd(to_sparse({{3, 0, -4}}), 1, {5});
  check_svd(to_sparse({{3}, {0}, {-4}}), 1, {5});
  check_svd(to_sparse({{-2}}), 1, {2});
}

TEST_CASE("the SVD finds every copy of a repeated value") {
  const auto blocks = [](Index count, Index size) {
    return tabulate(count * size, count * size,
                    [&](Index r, Index c) { return r / size == c / size ? 1 : 0; });
  };
  check_svd(blocks(3, 10), 5, {10, 10, 10, 0, 0});
  check_svd(blocks(40, 5), 45, sequence(45, [](double k) { return k < 40 ? 5 : 0; }));
  check_svd(diagonal(Values(3, 1)), 3, Values(3, 1));
  for (const std::size_t rank : {7, 100}) check_svd(diagonal(Values(100, 1)), rank, Values(100, 1));

  for (const double copies : {4, 16, 40}) {
    for (const double spacing : {0.0, 1e-7, 1e-5}) {
      const Values values = sequence(500, [&](double k) {
        return k < copies ? 10 - k * spacing : 9 * std::pow(0.9, k - copies);
      });
      check_svd(diagonal(values), copies + 3, values);
    }
  }
  const Values steps = sequence(100, [](double k) { return 10 - std::max(0.0, k - 3) / 10; });
  check_svd(diagonal(steps), 4, steps);
}

TEST_CASE("the SVD is right at any scale") {
  for (const double scale : {1e-35, 1e-9, 1e-4, 1e4, 1e20, 1e36}) {
    const Values values = sequence(50, [&](double k) { return (50 - k) * scale; });
    check_svd(diagonal(values), 3, values);
  }
}

TEST_CASE("small singular values keep their accuracy beside large ones") {
  const Values halving = sequence(120, [](double k) { return std::pow(0.5, k); });
  check_svd(diagonal(halving), 45, halving);

  Random random(1, "test");
  for (const double mean : {30.0, 1e3, 1e6}) {
    const SparseMatrix a = tabulate(40, 24, [&](Index, Index) { return mean + random.normal(); });
    Dense dense = to_dense(a);
    check_svd(a, 6, dense_values(dense));

    Values means(a.columns);
    for (Index c = 0; c < a.columns; ++c) {
      for (const Values& row : dense) means[c] += row[c];
      means[c] /= a.rows;
      for (Values& row : dense) row[c] -= means[c];
    }
    for (const SvdSolver solver : solvers) {
      const Svd svd = truncated_svd(a, {.rank = 24, .center = true, .solver = solver});
      for (Index c = 0; c < a.columns; ++c)
        CHECK(svd.means[c] == doctest::Approx(means[c]).epsilon(1e-12));
      check_values(svd.singular_values, dense_values(dense));
      CHECK(svd.energy_curve.back() == doctest::Approx(1).epsilon(1e-9));
    }
  }
}

TEST_CASE("centring counts missing entries as zeros, and leaves nothing of constant columns") {
  const SparseMatrix constant = tabulate(70, 40, [](Index, Index c) { return 3.1 + c; });
  for (const SvdSolver solver : solvers) {
    SvdOptions options{.rank = 2, .center = true, .solver = solver};
    const Svd svd = truncated_svd(to_sparse({{4, 0}, {0, 0}}), options);
    CHECK(svd.means == Values{2, 0});
    check_values(svd.singular_values, {std::sqrt(8), 0});

    CHECK(truncated_svd(constant, options).singular_values == Values(2));
    options = {.energy = 0.9, .center = true, .solver = solver};
    CHECK(truncated_svd(constant, options).singular_values == Values(1));
  }
}

TEST_CASE("the solvers give the same vectors, signs and all") {
  for (const SparseMatrix& a : {random_sparse(150, 60, 0.2, 6), random_sparse(60, 150, 0.2, 7)}) {
    const Svd block =
        truncated_svd(a, {.rank = 12, .tolerance = 1e-10, .solver = SvdSolver::block});
    const Svd spectra =
        truncated_svd(a, {.rank = 12, .tolerance = 1e-10, .solver = SvdSolver::spectra});
    const Values exact = dense_values(to_dense(a));
    for (std::size_t k = 0; k < 12; ++k)
      CHECK(spectra.singular_values[k] == doctest::Approx(exact[k]).epsilon(1e-10));
    CHECK(largest_difference(block.u, spectra.u) < 1e-4);
    CHECK(largest_difference(block.v, spectra.v) < 1e-4);
  }
}

TEST_CASE("the SVD finds the value that each component of a graph repeats") {
  // Five copies of a sparse matrix, of which one run of Spectra sees only some.
  const Dense part = to_dense(random_sparse(50, 40, 0.2, 8));
  const Values once = dense_values(part);
  const SparseMatrix a =
      tabulate(250, 200, [&](Index r, Index c) { return r % 5 == c % 5 ? part[r / 5][c / 5] : 0; });
  const Values expected = sequence(200, [&](std::size_t k) { return once[k / 5]; });
  for (const std::size_t rank : {1, 2, 5, 8, 23}) check_svd(a, rank, expected);
  check_values(on_two_processes(a, 70, {.rank = 8, .solver = SvdSolver::spectra}).singular_values,
               expected);
}

TEST_CASE("the default solver follows the rank and the density") {
  const SparseMatrix sparse = random_sparse(200, 200, 0.05, 9);
  const SparseMatrix dense = random_sparse(200, 200, 0.5, 9);
  CHECK(truncated_svd(sparse, {.rank = 1}).solver == SvdSolver::spectra);
  CHECK(truncated_svd(sparse, {.rank = 20}).solver == SvdSolver::block);
  CHECK(truncated_svd(dense, {.rank = 1}).solver == SvdSolver::block);
  // By its own rows, the first process would choose otherwise.
  CHECK(on_two_processes(dense, 5, {.rank = 1}).solver == SvdSolver::block);
}

TEST_CASE("a solver that does not converge is an error, and the default then takes the other") {
  constexpr std::size_t small_basis = 380'000;
  const auto check = [&](const Values& values, std::size_t rank, std::size_t memory,
                         SvdSolver first) {
    const SparseMatrix a = diagonal(values);
    REQUIRE(faster_solver(a.rows, a.columns, a.rows, {.rank = rank}) == first);
    check_error(
        [&] { truncated_svd(a, {.rank = rank, .solver = first}, {.memory_limit = small_basis}); },
        ErrorCode::numerical, {"did not converge"});
    for (const Svd& svd : {truncated_svd(a, {.rank = rank}, {.memory_limit = memory}),
                           on_two_processes(a, 200, {.rank = rank}, memory)}) {
      CHECK(svd.solver != first);
      check_values(svd.singular_values, values);
    }
  };
  // Up to a power of about 2 both converge, and from 2.5 neither does.
  check(crowded(2.25), 2, small_basis, SvdSolver::block);
  check(crowded(4), 1, 1 << 30, SvdSolver::spectra);
}

TEST_CASE("the SVD can be cancelled at any point, and no other solver takes over") {
  const SparseMatrix a = random_sparse(200, 150, 0.05, 10);
  for (const SvdSolver solver : {SvdSolver::block, SvdSolver::spectra, SvdSolver::automatic}) {
    int polls = 0;
    int cancelled_at = 0;
    const Context context{.threads = 1, .cancelled = [&] { return ++polls == cancelled_at; }};
    const auto solve = [&] { truncated_svd(a, {.rank = 1, .solver = solver}, context); };
    solve();
    const int all = polls;
    for (const int quarters : {1, 2, 3}) {
      polls = 0;
      cancelled_at = all * quarters / 4;
      check_error(solve, ErrorCode::cancelled);
    }
  }
}

TEST_CASE("the SVD agrees with a dense one on random shapes, ranks and spectra") {
  Random random(2, "test");
  kernels::for_each_instruction_set([&] {
    for (const double decay : {1.0, 0.9, 0.6, 0.1}) {
      const Index rows = 1 + random.below(40);
      const Index columns = 1 + random.below(40);
      const Index side = std::min(rows, columns);
      const Values weights =
          sequence(1 + random.below(2 * side), [&](double k) { return std::pow(decay, k); });
      const SparseMatrix a = with_weights(rows, columns, weights, random);
      const Values expected = dense_values(to_dense(a));
      check_svd(a, side, expected);
      check_svd(a, 1 + random.below(side), expected);
    }
  });
}

TEST_CASE("vectors stay orthogonal among many values that differ by rounding alone") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed, "test");
    const double level = 1 + random.uniform();
    Values values =
        sequence(40, [&](double k) { return k < 30 ? level + 3e-6 * random.uniform() : 0; });
    std::ranges::sort(values, std::greater{});
    check_svd(diagonal(values), 32, values, {.seed = seed});
  }
}

TEST_CASE("a long basis, of which only parts are reorthogonalised, loses and repeats no value") {
  constexpr std::size_t rank = 112;
  for (const Values& values :
       {sequence(1200, [](double k) { return std::pow(k + 1, -0.5); }),
        sequence(1200, [](double k) { return k < 2 ? 200 - k : 2 - k / 1200; }),
        sequence(1200, [](double k) { return 1 / std::sqrt(1 + std::floor(k / 20)); })}) {
    for (const double tolerance : {1e-6, 1e-9}) {
      const Svd svd = truncated_svd(
          diagonal(values), {.rank = rank, .tolerance = tolerance, .solver = SvdSolver::block});
      check_values(svd.singular_values, values);
      check_orthonormal(svd.u, rank);
      check_orthonormal(svd.v, rank);
    }
  }
}

TEST_CASE("a full basis restarts, and too little memory is refused") {
  const Values values = sequence(2000, [](double k) { return 1 - k / 2000; });
  check_svd(diagonal(values), 5, values, {.memory_limit = 2'000'000});
  for (const SvdSolver solver : solvers) {
    check_error(
        [&] {
          truncated_svd(diagonal(values), {.rank = 5, .solver = solver}, {.memory_limit = 500'000});
        },
        ErrorCode::out_of_memory, {"the SVD needs"});
  }
}

TEST_CASE("a share of energy keeps the fewest values that hold it") {
  const auto rank = [](const Values& values, double share) {
    std::vector<std::size_t> ranks;
    for (const SvdSolver solver : solvers) {
      const Svd svd = truncated_svd(diagonal(values), {.energy = share, .solver = solver});
      check_values(svd.singular_values, values);
      CHECK(svd.energy_curve.back() >= share - 1e-9);
      ranks.push_back(svd.rank());
    }
    CHECK(ranks.front() == ranks.back());
    return ranks.front();
  };
  CHECK(rank({4, 3, 0}, 0.64) == 1);
  CHECK(rank({4, 3, 0}, 0.6400001) == 2);
  CHECK(rank({4, 3, 0}, 1) == 2);
  CHECK(rank(Values(100, 1), 0.5) == 50);
  CHECK(rank(sequence(300, [](double k) { return k < 40 ? 2 : 0; }), 1) == 40);
  // The first k squares hold 1 − 0.95^k of the whole.
  CHECK(rank(sequence(400, [](double k) { return std::pow(0.95, k / 2); }), 0.9) == 45);
}

TEST_CASE("the SVD has the same bits at any thread count") {
  const SparseMatrix a = random_sparse(2500, 400, 0.04, 3);
  for (const SvdSolver solver : solvers) {
    const SvdOptions options{.rank = 20, .center = true, .solver = solver};
    const Svd one = truncated_svd(a, options, {.threads = 1});
    for (const int threads : {2, 7}) {
      const Svd many = truncated_svd(a, options, {.threads = threads});
      CHECK(many.singular_values == one.singular_values);
      CHECK(many.u == one.u);
      CHECK(many.v == one.v);
    }
  }
}

TEST_CASE("an operator's product with one vector is that with a block") {
  const SparseMatrix matrix = random_sparse(2500, 30, 0.3, 11);
  const SparseOperator sparse(matrix, Context{});
  Random random(3, "test");
  Matrix left(matrix.rows, 3);
  Matrix right(matrix.columns, 3);
  for (Matrix* factor : {&left, &right}) {
    for (std::size_t at = 0; at < 3 * factor->rows(); ++at)
      (*factor)(at / 3, at % 3) = random.normal();
  }
  const PlusLowRank sum(sparse, left, right);
  for (const Transpose side : {Transpose::no, Transpose::yes}) {
    const Values x = sequence(side == Transpose::no ? sum.columns() : sum.rows(),
                              [&](double) { return random.normal(); });
    Values found(sum.rows() + sum.columns() - x.size(), 1);
    Values expected = found;
    sum.apply_to_vector(side, x, found, {});
    sum.LinearOperator::apply_to_vector(side, x, expected, {});
    CHECK(std::ranges::equal(found, expected,
                             [](double a, double b) { return std::abs(a - b) < 1e-10; }));
  }
}

TEST_CASE("ratings need single precision only, and a warm start needs few products") {
  SparseMatrix matrix = random_sparse(300, 400, 0.05, 4);
  const CountingOperator before(matrix);
  const SvdFactors cold = truncated_svd(before, {.rank = 10}, {});
  CHECK(before.doubles == 1);

  for (std::size_t at = 0; at < matrix.entries(); at += 7) matrix.values[at] += 0.02F;
  const CountingOperator after(matrix);
  const SvdFactors warm = truncated_svd(
      after, {.rank = 10, .start_left = cold.left, .start_right = cold.right, .max_steps = 2}, {});
  CHECK(after.singles == 4);
  const Values exact = truncated_svd(matrix, {.rank = 10}).singular_values;
  for (std::size_t k = 0; k < 10; ++k)
    CHECK(warm.values[k] == doctest::Approx(exact[k]).epsilon(1e-4));
}

TEST_CASE("processes that each hold some rows find the SVD of the whole") {
  const SparseMatrix a = random_sparse(20, 30, 0.3, 5);
  const Values alone = truncated_svd(a, {.rank = 20, .center = true}).singular_values;
  for (const SvdSolver solver : solvers) {
    check_values(
        on_two_processes(a, 6, {.rank = 20, .center = true, .solver = solver}).singular_values,
        alone);
  }
}

TEST_CASE("the SVD names what is wrong with a call") {
  const auto check = [](const SparseMatrix& a, const SvdOptions& options, ErrorCode code,
                        std::string_view word) {
    check_error([&] { truncated_svd(a, options); }, code, {word});
  };
  const SparseMatrix a = to_sparse({{1, 2, 3}, {4, 5, 6}});
  check(a, {}, ErrorCode::invalid_argument, "either");
  check(a, {.rank = 1, .energy = 0.5}, ErrorCode::invalid_argument, "either");
  check(a, {.rank = 0}, ErrorCode::invalid_argument, "at least 1");
  check(a, {.energy = 90}, ErrorCode::invalid_argument, "at most 1");
  check(a, {.rank = 1, .tolerance = 0}, ErrorCode::invalid_argument, "tolerance");
  check(a, {.rank = 3}, ErrorCode::bad_data, "at most 2");
  check({}, {.rank = 1}, ErrorCode::bad_data, "0 × 0");
  check(diagonal({1, std::numeric_limits<double>::quiet_NaN()}), {.rank = 1}, ErrorCode::bad_data,
        "NaN");
  check_error([&] { truncated_svd(a, {.rank = 1}, {.cancelled = [] { return true; }}); },
              ErrorCode::cancelled);
}

}  // namespace sparserec::testing
