// ials, ease, sparse-ease and rp3beta against their definitions.

#include "support/least_squares.hpp"

#include <cmath>
#include <numeric>

#include "linalg/csr.hpp"
#include "linalg/dense.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

Ratings plays(const SparseMatrix& counts) {
  return ratings_of(counts, {.feedback = Feedback::implicit});
}

/// The scores of every item for a history; 0 where the model gives none.
std::vector<float> scores_for(const FittedModel& model, SparseRow history) {
  ScoreArray array(model.catalogue().items);
  ScoreSink* const sink = &array;
  const Query query{.seen = history, .positive = history};
  model.scorer().rank({&query, 1}, {&sink, 1});
  std::vector<float> scores(array.scores().begin(), array.scores().end());
  std::ranges::replace_if(scores, [](float score) { return std::isnan(score); }, 0);
  return scores;
}

}  // namespace

TEST_CASE("ials folds a history in as a dense solve of its objective does") {
  const SparseMatrix counts = random_sparse(40, 30, 0.3, 1);
  // The second is ill-conditioned.
  for (const double confidence : {2.0, 100.0}) {
    const FittedModel model =
        fit_model("ials:rank=20,unobserved=0.25,reg=0.01,confidence=" + std::to_string(confidence),
                  plays(counts));
    const MatrixView items = model.arrays().matrix("model/item.factors", 30);
    const SparseRow history = counts.row(5);
    std::vector<Index> all(30);
    std::iota(all.begin(), all.end(), 0);
    std::vector<float> targets(30);
    std::vector<float> weights(30, 0.25F);
    for (std::size_t j = 0; j < history.size(); ++j) {
      targets[history.indices[j]] = 1 + confidence * std::log(history.values[j]);
      weights[history.indices[j]] += targets[history.indices[j]];
    }
    const std::vector<float> ridge(20,
                                   0.01F * std::accumulate(weights.begin(), weights.end(), 0.0F));
    const std::vector<double> user = plain_ridge({items, all, targets, weights}, ridge);
    std::vector<double> expected(all.size());
    for (const Index item : all) {
      expected[item] = std::inner_product(user.begin(), user.end(), &items(item, 0), 0.0);
    }
    check_near(scores_for(model, history), expected, 1e-3);
  }
}

TEST_CASE("ials ignores counts unless it is given a confidence") {
  SparseMatrix counts = random_sparse(40, 30, 0.3, 1);
  const FittedModel counted = fit_model("ials", plays(counts));
  std::ranges::fill(counts.values, 1.0F);
  CHECK(list_for(counted, 2, 10) == list_for(fit_model("ials", plays(counts)), 2, 10));
}

TEST_CASE("a user whose items nobody else has gets the fallback") {
  Dense cells = to_dense(random_sparse(40, 30, 0.3, 1));
  for (std::vector<double>& row : cells) row[0] = 0;
  std::ranges::fill(cells[0], 0);
  cells[0][0] = 1;
  for (const char* name : {"ials", "ease", "rp3beta"}) {
    const FittedModel model = fit_model(name, plays(to_sparse(cells)));
    CHECK(list_for(model, 0, 1).at(0).fallback);
    CHECK(!list_for(model, 1, 1).at(0).fallback);
  }
}

TEST_CASE("als and ials stop early once a validation part gains no more") {
  for (const std::string name : {"als", "ials"}) {
    const FittedModel model = fit_model(name + ":epochs=500,patience=2", sample_ratings());
    CHECK(model.arrays().number("model/epochs") > 1);
    CHECK(model.arrays().number("model/epochs") < 500);
  }
}

TEST_CASE("ease regresses each item on the others, with few users or many") {
  for (const Index users : {9, 60}) {
    Dense cells = to_dense(random_sparse(users, 20, 0.4, users));
    for (std::vector<double>& row : cells) row[4] = 0;
    std::ranges::fill(cells[2], 0);
    const FittedModel model = fit_model("ease:reg=3", plays(to_sparse(cells)));
    std::vector<Index> all(users);
    std::iota(all.begin(), all.end(), 0);
    const std::vector<Index> history{1, 4, 7};
    std::vector<double> expected;
    for (Index item = 0; item < 20; ++item) {
      Matrix others(users, 20);
      std::vector<float> targets(users);
      for (const Index user : all) {
        for (Index j = 0; j < 20; ++j) others(user, j) = cells[user][j] > 0;
        std::swap(targets[user], others(user, item));
      }
      const std::vector<double> b = plain_ridge({others, all, targets}, std::vector<float>(20, 3));
      expected.push_back(b[1] + b[4] + b[7]);
    }
    check_near(scores_for(model, {history, std::vector<float>{2, 1, 9}}), expected);
  }
}

TEST_CASE("ease and sparse-ease follow the closed form with all its normalisations") {
  constexpr Index items = 20;
  constexpr double reg = 2;
  constexpr double dropout = 0.4;
  constexpr double relaxation = 0.3;
  constexpr double alpha = 0.2;
  constexpr double beta = 0.5;
  const std::string settings =
      ":reg=2,dropout=0.4,relaxation=0.3,item_scaling=0.2,user_scaling=0.5";
  for (const Index users : {12, 60}) {
    const SparseMatrix counts = random_sparse(users, items, 0.4, users);
    const std::vector<Index> n = column_sizes(counts, {});
    const auto penalty = [&](Index item) { return reg + n[item] * dropout / (1 - dropout); };
    std::vector<double> gram(std::size_t{items} * items);
    for (Index user = 0; user < users; ++user) {
      const std::span<const Index> had = counts.row(user).indices;
      for (const Index i : had) {
        for (const Index j : had) gram[i * items + j] += std::pow(had.size(), -beta);
      }
    }
    for (Index i = 0; i < items; ++i) gram[i * items + i] += penalty(i);
    const std::vector<double> eigenvalues = symmetric_eigen(gram, items);
    const auto inverse = [&](Index i, Index j) {
      double sum = 0;
      for (Index k = 0; k < items; ++k)
        sum += gram[k * items + i] * gram[k * items + j] / eigenvalues[k];
      return sum;
    };

    const FittedModel dense = fit_model("ease" + settings, plays(counts));
    const FittedModel sparse =
        fit_model("sparse-ease" + settings + ",tolerance=1e-5", plays(counts));
    for (Index j = 0; j < items; ++j) {
      std::vector<double> weights(items);
      for (Index i = 0; i < items; ++i) {
        if (i == j) continue;
        weights[i] = -inverse(j, i) * std::max(penalty(i), (1 - relaxation) / inverse(i, i)) *
                     std::pow(1.0 * n[j] / n[i], alpha);
      }
      const std::vector<float> one{1};
      check_near(scores_for(dense, {{&j, 1}, one}), weights);
      for (double& weight : weights) weight = std::max(weight, 0.0);
      check_near(scores_for(sparse, {{&j, 1}, one}), weights);
    }
  }
}

TEST_CASE("sparse-ease learns the same among thousands of unrelated items") {
  constexpr Index items = 20;
  const SparseMatrix few = random_sparse(30, items, 0.3, 1);
  SparseMatrix many = few;
  for (const float one = 1; many.columns < 3000; ++many.rows, ++many.columns)
    append_row(many, {{&many.columns, 1}, {&one, 1}});
  const char* const spec = "sparse-ease:reg=2,item_scaling=0.2,stored=30,tolerance=1e-5";
  const FittedModel alone = fit_model(spec, plays(few));
  const FittedModel among = fit_model(spec, plays(many));
  const std::vector<float> one{1};
  for (Index j = 0; j < items; ++j) {
    const std::vector<float> expected = scores_for(alone, {{&j, 1}, one});
    std::vector<float> found = scores_for(among, {{&j, 1}, one});
    found.resize(items);
    check_near(found, {expected.begin(), expected.end()});
  }
}

TEST_CASE("a SPEC of ease that gives reg keeps the plain form, and one without it is normalised") {
  const auto spec_of = [](const char* given) {
    return fit_model(given, sample_ratings()).recipe().settings().spec();
  };
  const std::string plain = "dropout=0,relaxation=0,item_scaling=0,user_scaling=0";
  CHECK(spec_of("ease:reg=500,learn=liked").find(plain) != std::string::npos);
  CHECK(spec_of("ease:normalize=false").find(plain) != std::string::npos);
  CHECK(spec_of("ease").find("dropout=0.55") != std::string::npos);
}

TEST_CASE("ease with no room is refused with the models that would fit") {
  const Ratings wide = plays(random_sparse(20, 3000, 0.1, 1));
  check_error([&] { fit_model("ease", wide, {.memory_limit = 20'000'000}); },
              ErrorCode::out_of_memory, {"ease needs about", "ials"});
}

TEST_CASE("rp3beta keeps the most likely ends of its walks") {
  const SparseMatrix counts = random_sparse(50, 25, 0.3, 4);
  const std::vector<Index> sizes = column_sizes(counts, {});
  const std::vector<Index> history{6};
  std::vector<double> walks(25);
  for (Index user = 0; user < counts.rows; ++user) {
    const SparseRow row = counts.row(user);
    if (!find_entry(row, 6)) continue;
    for (const Index end : row.indices) {
      if (end != 6)
        walks[end] += std::pow(sizes[6] * row.size(), -0.7) * std::pow(sizes[end], -0.4);
    }
  }
  std::vector<double> sorted = walks;
  std::ranges::sort(sorted, std::greater());
  std::ranges::replace_if(walks, [&](double walk) { return walk < sorted[4]; }, 0);

  const auto scores = [&](const std::string& normalize) {
    const std::string spec = "rp3beta:alpha=0.7,beta=0.4,stored=5,normalize=" + normalize;
    return scores_for(fit_model(spec, plays(counts)), {history, std::vector<float>{3}});
  };
  check_near(scores("false"), walks, 1e-6);
  const double sum = std::accumulate(walks.begin(), walks.end(), 0.0);
  for (double& walk : walks) walk /= sum;
  check_near(scores("true"), walks, 1e-6);
}

TEST_CASE("rp3beta can keep only the largest weights into each item") {
  const Ratings ratings = plays(random_sparse(50, 25, 0.3, 4));
  const auto columns = [&](const char* spec) {
    return to_dense(
        transpose(fit_model(spec, ratings).arrays().sparse("model/weights", 25, 25), {}));
  };
  Dense expected = columns("rp3beta");
  for (std::vector<double>& column : expected) {
    std::vector<double> sorted = column;
    std::ranges::sort(sorted, std::greater());
    std::ranges::replace_if(column, [&](double weight) { return weight < sorted[2]; }, 0);
  }
  CHECK(columns("rp3beta:incoming=3") == expected);
}

}  // namespace sparserec::testing
