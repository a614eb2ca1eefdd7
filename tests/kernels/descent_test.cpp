// The plain twins take their gradients from finite differences of the loss.

#include "kernels/descent.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "kernels/instruction_sets.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

using kernels::LearningRate;

constexpr Index items = 7;
constexpr float mean = 3;

/// Row 0 is a user and row 1 + i is item i. A row is a vector and then a bias.
Dense random_point(std::size_t rank) {
  Random random(rank, "point");
  Dense point(1 + items, std::vector<double>(rank + 1));
  for (auto& row : point) std::ranges::generate(row, [&] { return 0.4 * random.uniform() - 0.1; });
  return point;
}

LearningRate rate_of(std::size_t row) {
  return {0.05F + 0.01F * row, 0.99F - 0.01F * row, 0.1F - 0.01F * row, 0.9F + 0.01F * row};
}

double product(const Dense& point, Index item) {
  return std::inner_product(point[0].begin(), point[0].end() - 1, point[1 + item].begin(), 0.0);
}

Dense gradient(Dense point, FunctionRef<double(const Dense&)> loss) {
  constexpr double h = 1e-6;
  Dense slopes = point;
  for (std::size_t r = 0; r < point.size(); ++r) {
    for (std::size_t c = 0; c < point[r].size(); ++c) {
      point[r][c] += h;
      const double above = loss(point);
      point[r][c] -= 2 * h;
      slopes[r][c] = (above - loss(point)) / (2 * h);
      point[r][c] += h;
    }
  }
  return slopes;
}

/// A point in the kernels' layout.
struct Packed {
  explicit Packed(const Dense& point) : vectors(point.size(), point[0].size() - 1) {
    for (std::size_t r = 0; r < point.size(); ++r) {
      std::copy(point[r].begin(), point[r].end() - 1, vectors.row(r).begin());
      biases.push_back(static_cast<float>(point[r].back()));
      rates.push_back(rate_of(r));
    }
  }

  kernels::Side side(std::size_t first, std::size_t count) {
    return {vectors.ref().row_range(first, first + count), std::span(biases).subspan(first, count),
            std::span(rates).subspan(first, count)};
  }

  double distance(const Dense& point) const {
    const Packed other(point);
    double sum = 0;
    for (std::size_t r = 0; r < point.size(); ++r) {
      sum += std::abs(biases[r] - other.biases[r]);
      for (std::size_t c = 0; c < padded(vectors.columns()); ++c) {
        sum += std::abs(vectors(r, c) - other.vectors(r, c));
      }
    }
    return sum;
  }

  Matrix vectors;
  std::vector<float> biases;
  std::vector<LearningRate> rates;
};

/// One step on the ratings of items [begin, end). Returns their squared error.
double plain_step(const kernels::RatingDescent& descent, Index begin, Index end, Dense& point) {
  const auto error = [&](const Dense& x, Index i) {
    return std::abs(descent.ratings.values[i] - mean - x[0].back() - x[1 + i].back() -
                    product(x, i));
  };
  const auto limited = [&](double e) { return std::min<double>(e, descent.error_limit); };
  const Dense slopes = gradient(point, [&](const Dense& x) {
    double huber = 0;
    for (Index i = begin; i < end; ++i) {
      huber += limited(error(x, i)) * (error(x, i) - limited(error(x, i)) / 2);
    }
    return huber;
  });
  double squares = 0;
  for (Index i = begin; i < end; ++i) squares += std::pow(limited(error(point, i)), 2);

  const auto move = [&](std::size_t row, double times) {
    const LearningRate rate = rate_of(row);
    const double keep = std::pow(rate.keep, times);
    std::vector<double>& x = point[row];
    for (std::size_t k = 0; k + 1 < x.size(); ++k) {
      const double anchor = row == 0 && descent.anchors.rows > 0 ? descent.anchors(0, k) : 0;
      x[k] = anchor + keep * (x[k] - anchor) - rate.step * slopes[row][k];
      if (descent.non_negative) x[k] = std::max(0.0, x[k]);
    }
    x.back() = std::pow(rate.bias_keep, times) * x.back() - rate.bias_step * slopes[row].back();
  };
  move(0, end - begin);
  for (Index i = begin; i < end; ++i) move(1 + i, 1);
  return squares;
}

}  // namespace

TEST_CASE("a run of ratings goes down the gradient of its loss, in every form") {
  const SparseMatrix ratings = to_sparse({{5, 1, 4, 2, 3, 5, 1}});
  for (const std::size_t rank : {1, 16, 19, 33, 64}) {
    const Packed anchors(random_point(rank));
    for (const int form : {0, 1, 2, 3}) {
      CAPTURE(rank);
      CAPTURE(form);
      kernels::RatingDescent descent{.ratings = ratings, .mean = mean, .non_negative = form == 1};
      if (form == 2) descent.anchors = anchors.vectors.view().row_range(1, 2);
      if (form == 3) descent.error_limit = 1;

      Dense expected = random_point(rank);
      double squares = 0;
      for (const auto& [begin, end] : {std::pair(0, 4), {6, 7}, {4, 7}, {1, 3}}) {
        squares += plain_step(descent, begin, end, expected);
      }
      kernels::for_each_instruction_set([&] {
        Packed point(random_point(rank));
        descent.users = point.side(0, 1);
        descent.items = point.side(1, items);
        const std::vector<kernels::Run> runs{{0, 7, 0}, {1, 2, 0}, {6, 1, 0}};
        CHECK(kernels::descend(descent, runs) == doctest::Approx(squares).epsilon(1e-5));
        CHECK(point.distance(expected) < 1e-4);
      });
    }
  }
}

TEST_CASE("two users who take turns end as each would alone") {
  const SparseMatrix ratings = to_sparse({{5, 1, 4, 2, 3, 0, 0}, {0, 0, 0, 0, 0, 1, 5}});
  const std::vector<kernels::Run> runs{{0, 5, 0}, {5, 2, 1}};
  kernels::for_each_instruction_set([&] {
    std::array<Packed, 2> users{Packed(random_point(20)), Packed(random_point(20))};
    std::array<Packed, 2> others = users;
    const auto descend = [&](std::size_t i, std::span<const kernels::Run> some) {
      return kernels::descend({ratings, mean, users.at(i).side(0, 2), others.at(i).side(1, items)},
                              some);
    };
    const double apart = descend(0, std::span(runs).first(1)) + descend(0, std::span(runs).last(1));
    CHECK(descend(1, runs) == doctest::Approx(apart));
    for (std::array<Packed, 2>* side : {&users, &others}) {
      CHECK((*side)[0].biases == (*side)[1].biases);
      CHECK(std::move((*side)[0].vectors).release() == std::move((*side)[1].vectors).release());
    }
  });
}

TEST_CASE("the limit on errors does not hide a factor that has become NaN") {
  const SparseMatrix ratings = to_sparse({{5, 1, 4, 2, 3, 5, 1}});
  kernels::for_each_instruction_set([&] {
    Packed point(random_point(3));
    point.vectors(2, 0) = std::nanf("");
    const kernels::RatingDescent descent{ratings, mean, point.side(0, 1), point.side(1, items), 1};
    CHECK(std::isnan(kernels::descend(descent, std::vector<kernels::Run>{{0, 7, 0}})));
  });
}

TEST_CASE("preferences go down the gradient of their loss") {
  const std::vector<kernels::Preference> preferences{{0, 2, 5}, {0, 5, 1}, {0, 0, 2}};
  const LearningRate rate{0.3F, 0.9F};
  for (const std::size_t rank : {1, 16, 19, 33}) {
    Dense expected = random_point(rank);
    for (const kernels::Preference& pair : preferences) {
      const Dense slopes = gradient(expected, [&](const Dense& x) {
        return std::log1p(std::exp(product(x, pair.other) - product(x, pair.chosen)));
      });
      for (const Index row : {0U, 1 + pair.chosen, 1 + pair.other}) {
        for (std::size_t k = 0; k < rank; ++k) {
          expected[row][k] = rate.keep * expected[row][k] - rate.step * slopes[row][k];
        }
      }
    }
    kernels::for_each_instruction_set([&] {
      Packed point(random_point(rank));
      kernels::descend_preferences(point.side(0, 1).vectors, point.side(1, items).vectors, rate,
                                   preferences);
      CHECK(point.distance(expected) < 1e-5);
    });
  }
}

}  // namespace sparserec::testing
