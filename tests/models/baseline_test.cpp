#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

/// The largest derivative of the objective by an item's bias. The users' are 0 by construction.
double steepest_slope(const std::string& spec) {
  const SparseView ratings = sample_ratings().matrix();
  const FittedModel model = fit_model(spec, sample_ratings());
  const Baseline baseline = Baseline::open(model.arrays().folder("model"), ratings.columns);
  std::vector<double> slopes(ratings.columns);
  for (Index item = 0; item < ratings.columns; ++item) slopes[item] = 10 * baseline.items[item];
  for (Index user = 0; user < ratings.rows; ++user) {
    const SparseRow row = ratings.row(user);
    const double offset = baseline.mean + baseline.user_bias(row);
    for (std::size_t j = 0; j < row.size(); ++j) {
      slopes[row.indices[j]] -= row.values[j] - offset - baseline.items[row.indices[j]];
    }
  }
  return std::max(std::ranges::max(slopes), -std::ranges::min(slopes));
}

}  // namespace

TEST_CASE("one sweep gives the biases worked out by hand") {
  // μ = 3; b_item = (2 + 0) / 3 and −2 / 2; b_user0 = (2 − 2/3 − 2 + 1) / 4.
  const FittedModel model =
      fit_model("baseline:epochs=1,user_reg=2,item_reg=1", ratings_of(to_sparse({{5, 1}, {3, 0}})));
  QueryStorage storage;
  const std::vector<Index> items{0, no_index};
  const std::vector<Prediction> estimates = model.predict(model.query(0, storage), items);
  CHECK(estimates[0].score == doctest::Approx(3 + 1.0 / 12 + 2.0 / 3));
  CHECK(estimates[1].score == doctest::Approx(3 + 1.0 / 12));
}

TEST_CASE("each solver reaches the objective's minimum") {
  CHECK(steepest_slope("baseline:epochs=1") > 1);
  CHECK(steepest_slope("baseline:epochs=100") < 1e-4);
  CHECK(steepest_slope("baseline:solver=sgd,epochs=300") < 0.2);
#if SPARSEREC_CHOLMOD
  CHECK(steepest_slope("baseline:solver=exact") < 1e-4);
#endif
}

}  // namespace sparserec::testing
