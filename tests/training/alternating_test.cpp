#include "recommend/training/alternating.hpp"

#include <utility>

#include "kernels/vector.hpp"
#include "support/least_squares.hpp"

namespace sparserec::testing {
namespace {

Settings settings_of(const std::string& options) {
  static const std::vector<Parameter> parameters = with_alternating_parameters("1", {});
  return {"test:" + options, parameters};
}

Factors start_for(SparseView entries, const Objective& objective, std::size_t rank) {
  Factors start{.items = normal_matrix(entries.columns, rank, 9)};
  if (objective.is_implicit()) return start;
  start.user_biases.resize(entries.rows);
  start.item_biases.resize(entries.columns);
  return start;
}

double score(const Factors& f, Index user, Index item) {
  return kernels::dot(f.users.row(user), f.items.row(item)) +
         (f.user_biases.empty() ? 0 : f.user_biases[user] + f.item_biases[item]);
}

/// The objective as it is stated, cell by cell. No row or column is empty.
double plain_loss(const Dense& cells, const Objective& objective, const Factors& f) {
  double loss = 0;
  std::vector<double> user_weights(cells.size());
  std::vector<double> item_weights(cells[0].size());
  for (Index user = 0; user < user_weights.size(); ++user) {
    for (Index item = 0; item < item_weights.size(); ++item) {
      const double cell = cells[user][item];
      const double s = score(f, user, item);
      const double weight = objective.is_implicit() ? cell : cell != 0;
      const double error = (objective.is_implicit() ? 1 : cell) - s;
      loss += weight * error * error + objective.pair_weight * s * s;
      user_weights[user] += weight + objective.pair_weight;
      item_weights[item] += weight + objective.pair_weight;
    }
  }
  const auto penalize = [&](const Matrix& vectors, const auto& biases, const auto& weights) {
    for (std::size_t r = 0; r < weights.size(); ++r) {
      loss +=
          objective.penalties.vector.at(weights[r]) * kernels::dot(vectors.row(r), vectors.row(r));
      if (!biases.empty()) loss += objective.penalties.bias->at(weights[r]) * biases[r] * biases[r];
    }
  };
  penalize(f.users, f.user_biases, user_weights);
  penalize(f.items, f.item_biases, item_weights);
  return loss;
}

const Objective of_ratings{.penalties = {{0.5, 0.5}, Penalty{2}}};
const Objective of_counts{.pair_weight = 0.2, .penalties = {{0.02, 1}}, .has_confidence = true};

}  // namespace

TEST_CASE("the loss never rises, and both solvers end where its gradient is zero") {
  const SparseMatrix entries = random_sparse(30, 20, 0.5, 1);
  const Dense cells = to_dense(entries);
  for (const Objective& objective : {of_ratings, of_counts}) {
    for (const std::string solver : {"solver=cholesky", "steps=1", "steps=3"}) {
      CAPTURE(solver);
      AlternatingLeastSquares training(entries, objective, start_for(entries, objective, 5),
                                       settings_of(solver), {.threads = 1});
      Factors& factors = training.factors();
      double loss = plain_loss(cells, objective, factors);
      for (int epoch = 0; epoch < 150; ++epoch) {
        training.run_epoch();
        if (epoch >= 20) continue;
        const double before = std::exchange(loss, plain_loss(cells, objective, factors));
        CHECK(loss <= before * (1 + 1e-6));
      }
      for (float* value : {&factors.users(3, 0), &factors.users(29, 4), &factors.items(7, 2)}) {
        *value += 0.1F;
        const double above = plain_loss(cells, objective, factors);
        *value -= 0.2F;
        CHECK(std::abs(above - plain_loss(cells, objective, factors)) / 0.2 < 0.03);
        *value += 0.1F;
      }
    }
  }
}

TEST_CASE("items that step together over stripes of users reach what Cholesky gives") {
  const SparseMatrix entries = random_sparse(140'000, 6, 0.4, 4);
  REQUIRE(transpose_in_stripes(entries, 64, {}).size() == 2);
  for (const Objective& objective : {of_ratings, of_counts}) {
    const auto train = [&](const std::string& solver, int threads) {
      AlternatingLeastSquares training(entries, objective, start_for(entries, objective, 2),
                                       settings_of(solver), {.threads = threads});
      training.run_epoch();
      std::vector<double> scores(60);
      for (Index at = 0; at < 60; ++at) scores[at] = score(training.factors(), at * 2000, at % 6);
      return scores;
    };
    const std::vector<double> stepped = train("steps=10", 1);
    CHECK(stepped == train("steps=10", 3));
    CHECK(std::ranges::equal(stepped, train("solver=cholesky", 2),
                             [](double a, double b) { return std::abs(a - b) < 5e-3; }));
  }
}

TEST_CASE("a planted matrix is recovered from a part of its cells") {
  const Factors planted{.users = normal_matrix(60, 3, 1), .items = normal_matrix(50, 3, 2)};
  SparseMatrix entries = random_sparse(60, 50, 0.5, 3);
  entries.values =
      map_values(entries, {}, [&](Index u, Index i, float) { return score(planted, u, i); });
  const Objective objective{.penalties = {{0.001}, Penalty{1}}};
  for (const std::string solver : {"solver=cholesky", "solver=cg"}) {
    AlternatingLeastSquares training(entries, objective, start_for(entries, objective, 3),
                                     settings_of(solver), {.threads = 1});
    for (int epoch = 0; epoch < 40; ++epoch) training.run_epoch();
    double worst = 0;
    for (Index user = 0; user < 60; ++user) {
      for (Index item = 0; item < 50; ++item) {
        const double error = score(training.factors(), user, item) - score(planted, user, item);
        worst = std::max(worst, std::abs(error));
      }
    }
    CHECK(worst < 0.02);
  }
}

}  // namespace sparserec::testing
