// The models that rest on the truncated SVD, each against its formula in dense arithmetic.

#include <cmath>
#include <numeric>

#include "base/loops.hpp"
#include "linalg/dense.hpp"
#include "linalg/subspace.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

constexpr Index users = 36;
constexpr Index items = 20;

const Ratings& small_ratings() {
  static const Ratings ratings = ratings_of(random_sparse(users, items, 0.35, 11));
  return ratings;
}

template <class Cell>
Dense tabulate(std::size_t rows, std::size_t columns, const Cell& cell) {
  Dense table(rows, std::vector<double>(columns));
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::size_t c = 0; c < columns; ++c) table[r][c] = cell(r, c);
  }
  return table;
}

Dense times(const Dense& a, const Dense& b) {
  return tabulate(a.size(), b[0].size(), [&](std::size_t r, std::size_t c) {
    double sum = 0;
    for (std::size_t k = 0; k < b.size(); ++k) sum += a[r][k] * b[k][c];
    return sum;
  });
}

/// Σ_k response(k, λ_k) v_k v_kᵀ, over the eigenpairs of AᵀA from the largest down.
Dense spectral(const Dense& a, FunctionRef<double(std::size_t, double)> response) {
  std::vector<double> vectors(std::size_t{items} * items);
  for (const std::vector<double>& row : a) {
    for (std::size_t at = 0; at < vectors.size(); ++at)
      vectors[at] += row[at / items] * row[at % items];
  }
  std::vector<double> weights = symmetric_eigen(vectors, items);
  for (std::size_t k = 0; k < items; ++k) weights[k] = response(k, weights[k]);
  return tabulate(items, items, [&](std::size_t i, std::size_t j) {
    double sum = 0;
    for (std::size_t k = 0; k < items; ++k) {
      sum += weights[k] * vectors[k * items + i] * vectors[k * items + j];
    }
    return sum;
  });
}

Dense projector(const Dense& a, std::size_t rank) {
  return spectral(a, [&](std::size_t k, double) { return k < rank ? 1.0 : 0.0; });
}

/// The ratings less the baseline, with `fill` in the missing cells.
Dense filled_residuals(const Biases& biases, const Dense& fill) {
  const Dense ratings = to_dense(small_ratings().matrix());
  return tabulate(users, items, [&](Index u, Index i) {
    return ratings[u][i] > 0 ? ratings[u][i] - biases.estimate(u, i) : fill[u][i];
  });
}

const Dense zeros(users, std::vector<double>(items));

/// Who has what, with the counts.
struct Pattern {
  explicit Pattern(double damping) : user_counts(users, damping), item_counts(items, damping) {
    const Dense ratings = to_dense(small_ratings().matrix());
    cells = tabulate(users, items, [&](Index u, Index i) {
      const double cell = ratings[u][i] > 0 ? 1 : 0;
      user_counts[u] += cell;
      item_counts[i] += cell;
      return cell;
    });
  }

  Dense cells;
  std::vector<double> user_counts;
  std::vector<double> item_counts;
};

FittedModel fit_to_pattern(const std::string& spec) {
  return fit_model(spec, ratings_of(to_sparse(Pattern(0).cells), {.feedback = Feedback::implicit}));
}

Dense scores_of(const FittedModel& model) {
  Dense scores = zeros;
  for (Index user = 0; user < users; ++user) {
    for (const Ranked& entry : list_for(model, user, items)) scores[user][entry.item] = entry.score;
  }
  return scores;
}

/// Over every unseen item of every user.
double largest_error(const FittedModel& model, const Dense& expected) {
  double largest = 0;
  for (Index user = 0; user < users; ++user) {
    for (const Ranked& entry : list_for(model, user, items)) {
      largest = std::max(largest, std::abs(entry.score - expected[user][entry.item]));
    }
  }
  return largest;
}

struct GraphFormula {
  double (*g)(double);
  double (*h)(double) = [](double) { return 1.0; };
  double alpha = 0;
  double beta = 0;
  double gamma = 0;
  double damping = 0;

  Dense scores(std::size_t rank) const {
    const Pattern r(damping);
    const auto power = [&](Index item, double p) { return std::pow(r.item_counts[item], p); };
    const Dense n = tabulate(users, items, [&](Index u, Index i) {
      return r.cells[u][i] / std::sqrt(r.user_counts[u] * r.item_counts[i]);
    });
    const Dense smooth = spectral(n, [&](std::size_t, double x) { return g(x); });
    const Dense ideal = projector(n, rank);
    const Dense blur = tabulate(items, items, [&](Index j, Index i) {
      return power(j, -beta) * smooth[j][i] +
             alpha * power(j, -gamma) * ideal[j][i] * power(i, gamma - beta);
    });
    const Dense s =
        times(times(r.cells, blur), spectral(n, [&](std::size_t, double x) { return h(x); }));
    return tabulate(users, items, [&](Index u, Index i) { return s[u][i] * power(i, beta); });
  }
};

double identity(double x) { return x; }

/// 60 users share 20 items, and each of 300 more has two items of their own.
Ratings with_tiny_components() {
  SparseMatrix matrix = random_sparse(60, items, 0.5, 3);
  for (; matrix.rows < 360; ++matrix.rows) {
    matrix.indices.push_back(matrix.columns++);
    matrix.indices.push_back(matrix.columns++);
    matrix.offsets.push_back(matrix.indices.size());
  }
  matrix.values.assign(matrix.indices.size(), 1);
  return ratings_of(std::move(matrix), {.feedback = Feedback::implicit});
}

}  // namespace

TEST_CASE("svd is the baseline plus the projection of its residuals") {
  const Biases biases = fit_biases(small_ratings().matrix(), {}, {});
  const Dense errors = filled_residuals(biases, zeros);
  const auto expected = [&](std::size_t rank) {
    const Dense part = times(errors, projector(errors, rank));
    return tabulate(users, items,
                    [&](Index u, Index i) { return biases.estimate(u, i) + part[u][i]; });
  };
  CHECK(largest_error(fit_model("svd:rank=4,min_support=1", small_ratings()), expected(4)) < 1e-4);

  std::vector<double> held;
  spectral(errors, [&](std::size_t, double square) { return held.emplace_back(square); });
  std::partial_sum(held.begin(), held.end(), held.begin());
  const std::size_t rank = std::ranges::lower_bound(held, 0.7 * held.back()) - held.begin() + 1;
  CHECK(largest_error(fit_model("svd:energy=0.7,min_support=1", small_ratings()), expected(rank)) <
        1e-4);
}

TEST_CASE("a model is the same under either solver") {
  for (const std::string spec :
       {"svd:rank=4,min_support=1", "svd:energy=0.7,min_support=1", "pure-svd:rank=4",
        "graph-svd:rank=4", "hybrid-svd:rank=4", "classic-svd:min_support=1",
        "soft-impute:rank=16,reg=3,epochs=80,min_support=1"}) {
    if (SPARSEREC_CHOLMOD == 0 && spec.starts_with("hybrid")) continue;
    CAPTURE(spec);
    const auto fit_with = [&](const char* solver) {
      return fit_model(spec + solver, small_ratings());
    };
    const FittedModel block = fit_with(",solver=block");
    const Dense scores = scores_of(block);
    const double difference = largest_error(fit_with(",solver=spectra"), scores);
    CHECK(difference < 2e-3);
    CHECK(difference > 0);  // Their rounding differs, unless the parameter is ignored.
    CHECK(largest_error(fit_model(spec, small_ratings()), scores) == 0);
  }
}

TEST_CASE("soft-impute reaches the fixed point of the plain iteration") {
  constexpr double reg = 3;
  const Biases biases = fit_biases(small_ratings().matrix(), {}, {});
  const auto lowered = [](double square) {
    return std::max(std::sqrt(std::abs(square)) - reg, 0.0);
  };
  Dense z = zeros;
  for (int round = 0; round < 100; ++round) {
    const Dense filled = filled_residuals(biases, z);
    z = times(filled, spectral(filled, [&](std::size_t, double square) {
                return lowered(square) / (lowered(square) + reg);
              }));
  }
  // The item factors are V√Σ.
  const Dense expected = spectral(filled_residuals(biases, z),
                                  [&](std::size_t, double square) { return lowered(square); });
  const FittedModel model = fit_model("soft-impute:rank=16,reg=3,epochs=80", small_ratings());
  const MatrixView q = model.arrays().folder("model").matrix("item.factors", items);
  double largest = 0;
  for (Index i = 0; i < items; ++i) {
    for (Index j = 0; j < items; ++j) {
      const double found =
          std::inner_product(q.row(i).begin(), q.row(i).end(), q.row(j).begin(), 0.0);
      largest = std::max(largest, std::abs(found - expected[i][j]));
    }
  }
  CHECK(expected[0][0] > 0.1);
  CHECK(largest < 2e-3);
}

TEST_CASE("pure-svd projects a history on the singular vectors of the scaled pattern") {
  const Pattern r(0);
  CHECK(largest_error(fit_to_pattern("pure-svd:rank=5"), times(r.cells, projector(r.cells, 5))) <
        1e-4);
  const Dense scaled = tabulate(users, items, [&](Index u, Index i) {
    return r.cells[u][i] * std::pow(r.item_counts[i], -0.3);
  });
  CHECK(largest_error(fit_to_pattern("pure-svd:rank=5,scaling=0.3"),
                      times(r.cells, projector(scaled, 5))) < 1e-4);
}

TEST_CASE("pure-svd shrinks a vector by its strength, and by the diagonal's share of it") {
  const Pattern r(0);
  const auto scaled = [&](Index u, Index i) {
    return r.cells[u][i] * std::pow(r.item_counts[i], -0.2);
  };
  const Dense a = tabulate(users, items, scaled);
  std::vector<double> squares(items);
  std::vector<double> weights(items);
  for (std::size_t k = 0; k < 5; ++k) {
    const Dense outer = spectral(a, [&](std::size_t j, double square) {
      squares[j] = square;
      return j == k ? 1.0 : 0.0;
    });
    double diagonal = 0;
    for (const std::vector<double>& row : a) {
      for (Index i = 0; i < items; ++i) diagonal += row[i] * row[i] * outer[i][i];
    }
    weights[k] = std::max(1 - diagonal / squares[k], 0.0) * std::pow(squares[k] / squares[0], 0.25);
  }
  const Dense filter = spectral(a, [&](std::size_t k, double) { return weights[k]; });
  CHECK(largest_error(fit_to_pattern("pure-svd:rank=5,scaling=0.2,shrink=true"),
                      times(r.cells, filter)) < 1e-4);
}

TEST_CASE("graph-svd follows each paper's formula") {
  const GraphFormula gf_cf{.g = identity, .alpha = 0.3, .gamma = 0.5};
  CHECK(largest_error(fit_to_pattern("graph-svd:filter=gf-cf,rank=5"), gf_cf.scores(5)) < 1e-4);

  const auto heat = [](double x) {
    const double t = -2.5 * x;
    return 1 + t + t * t / 2 + t * t * t / 6 + t * t * t * t / 24;
  };
  const GraphFormula bspm{.g = identity, .h = heat, .alpha = 0.2, .gamma = 0.5};
  CHECK(largest_error(fit_to_pattern("graph-svd:filter=bspm,rank=5"), bspm.scores(5)) < 1e-4);

  // ChebyCF's coefficients, to four decimals.
  const auto plateau = [](double x) {
    const double angle = std::acos(std::clamp(1 - 2 * x, -1.0, 1.0));
    return 0.5 - 0.4927 * std::cos(angle) - 0.0323 * std::cos(3 * angle) +
           0.0211 * std::cos(5 * angle) - 0.0011 * std::cos(7 * angle);
  };
  GraphFormula chebycf{.g = plateau, .alpha = 0.2, .beta = 0.4, .gamma = 0.4};
  CHECK(largest_error(fit_to_pattern("graph-svd:filter=chebycf,rank=5"), chebycf.scores(5)) < 2e-4);

  chebycf = {.g = plateau, .h = heat, .alpha = 0.2, .beta = 0.4, .gamma = 0.1, .damping = 3};
  const FittedModel mixed =
      fit_to_pattern("graph-svd:filter=chebycf,rank=5,sharpening=2.5,svd_scaling=0.1,damping=3");
  CHECK(largest_error(mixed, chebycf.scores(5)) < 2e-4);
}

TEST_CASE("graph-svd's table is the whole filter where nothing is pruned or left to the line") {
  for (const std::string spec :
       {"graph-svd:filter=gf-cf,rank=5", "graph-svd:filter=bspm,rank=20,svd_weight=0.1",
        "graph-svd:rank=20,scaling=0.3"}) {
    CAPTURE(spec);
    const FittedModel whole = fit_to_pattern(spec + ",stored=0");
    CHECK(largest_error(fit_to_pattern(spec + ",stored=20"), scores_of(whole)) < 1e-4);
  }
}

TEST_CASE("graph-svd's table keeps each item's weights of largest size") {
  const auto table = [](const char* stored) {
    const FittedModel model = fit_to_pattern(std::string("graph-svd:rank=5,stored=") + stored);
    return to_dense(model.arrays().sparse("model/weights", items, items));
  };
  Dense expected = table("20");
  for (std::vector<double>& row : expected) {
    std::vector<double> sizes = mapped(row, [](double weight) { return std::abs(weight); });
    std::ranges::sort(sizes, std::greater());
    std::ranges::replace_if(row, [&](double weight) { return std::abs(weight) < sizes[7]; }, 0);
  }
  CHECK(table("8") == expected);
}

TEST_CASE("a SPEC of graph-svd with an order, as every resolved one has, is the whole filter") {
  CHECK(fit_to_pattern("graph-svd:order=4").recipe().settings().integer("stored") == 0);
  CHECK(fit_to_pattern("graph-svd").recipe().settings().integer("stored") > 0);
}

TEST_CASE("graph-svd's bound drops no item from a list, in a batch of any size") {
  const FittedModel model =
      fit_model("graph-svd:filter=bspm,rank=12,svd_weight=1", sample_ratings());
  std::vector<QueryStorage> storage(70);
  std::vector<ListRequest> requests;
  for (Index user = 0; user < storage.size(); ++user) {
    const Query query = model.query(user, storage[user]);
    requests.push_back({query, {.seen = query.seen.indices}});
  }
  const auto lists = model.recommend(requests, 3);
  for (Index user = 0; user < storage.size(); ++user) {
    CHECK(std::ranges::equal(lists[user],
                             std::span<const Ranked>(list_for(model, user, 120)).first(3)));
  }
}

TEST_CASE("graph-svd spends no rank on tiny components, and still links their items") {
  const FittedModel model = fit_model("graph-svd:filter=gf-cf,rank=6", with_tiny_components());
  const MatrixView v =
      model.arrays().folder("model").matrix("item.factors", model.catalogue().items);
  CHECK(std::inner_product(&v(0, 0), &v(items, 0), &v(0, 0), 0.0) == doctest::Approx(6));

  const std::vector<Index> history{items};
  const std::vector<float> ones{1};
  const std::vector<Ranked> list = list_for(model, {history, ones}, 2);
  CHECK(list[0] == Ranked{items + 1, list[0].score, false});
  CHECK(list[1].fallback);
}

TEST_CASE("pure-svd falls back for a history that its vectors do not reach") {
  const FittedModel model = fit_model("pure-svd:rank=3", with_tiny_components());
  CHECK(!list_for(model, 0, 1)[0].fallback);
  CHECK(list_for(model, 100, 1)[0].fallback);
}

TEST_CASE("columns are connected through chains of rows") {
  const SparseMatrix matrix =
      to_sparse({{0, 0, 0, 1, 1, 0}, {0, 1, 0, 0, 0, 1}, {1, 0, 0, 0, 1, 0}});
  CHECK(column_components(matrix, {}) == std::vector<Index>{0, 1, 2, 0, 0, 1});
}

}  // namespace sparserec::testing
