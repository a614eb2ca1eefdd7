#include "eval/tally.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/all_reduce.hpp"

namespace sparserec {

// With m = Σ a / Σ n, the influence of user u is (a_u − m n_u) / Σ n.
Measurement ratio_of_sums(std::vector<Index> users, std::span<const double> sums,
                          std::span<const double> counts, const Context& context) {
  const double total = sum_over_ranks(context, std::accumulate(counts.begin(), counts.end(), 0.0));
  Measurement ratio{0, std::move(users), std::vector<double>(sums.size())};
  if (total == 0) return ratio;
  ratio.value = sum_over_ranks(context, std::accumulate(sums.begin(), sums.end(), 0.0)) / total;
  for (std::size_t u = 0; u < sums.size(); ++u) {
    ratio.influences[u] = (sums[u] - ratio.value * counts[u]) / total;
  }
  return ratio;
}

std::optional<Measurement> mean_among(const Measurement& mean,
                                      FunctionRef<bool(Index user)> belongs,
                                      const Context& context) {
  const double everyone = sum_over_ranks(context, mean.users.size());
  std::vector<Index> users;
  std::vector<double> values;
  for (std::size_t i = 0; i < mean.users.size(); ++i) {
    if (!belongs(mean.users[i])) continue;
    users.push_back(mean.users[i]);
    values.push_back(std::max(mean.value + everyone * mean.influences[i], 0.0));
  }
  if (sum_over_ranks(context, users.size()) == 0) return std::nullopt;
  return ratio_of_sums(std::move(users), values, std::vector<double>(values.size(), 1), context);
}

Measurement square_root(Measurement measurement) {
  measurement.value = std::sqrt(measurement.value);
  if (measurement.value == 0) return measurement;
  for (double& influence : measurement.influences) influence /= 2 * measurement.value;
  return measurement;
}

std::vector<Index> UserNumbers::of(const Ids& users) {
  if (!first_) first_ = users;
  std::vector<Index> numbers(users.size());
  for (Index user = 0; user < users.size(); ++user) {
    const bool is_in_place = user < first_->size() && (*first_)[user] == users[user];
    const std::optional<Index> known = is_in_place ? user : first_->find(users[user]);
    const Index next = first_->size() + others_.size();
    numbers[user] =
        known ? *known : others_.try_emplace(std::string(users[user]), next).first->second;
  }
  return numbers;
}

void Tally::add(const Measurement& fold, std::span<const Index> user_numbers) {
  ++folds_;
  sum_ += fold.value;
  values_.push_back(fold.value);
  users_in_fold_.push_back(fold.users.size());
  influences_.resize(std::max<std::size_t>(influences_.size(), std::ranges::max(user_numbers) + 1));
  is_counted_.resize(influences_.size());
  for (std::size_t i = 0; i < fold.users.size(); ++i) {
    influences_[user_numbers[fold.users[i]]] += fold.influences[i];
    is_counted_[user_numbers[fold.users[i]]] = true;
  }
}

Interval Tally::interval(const Context& context) const {
  const double mean = sum_ / folds_;
  const double users =
      sum_over_ranks(context, std::count(is_counted_.begin(), is_counted_.end(), true));
  // A fold of one user shows nothing of its own noise.
  std::vector<double> in_fold = users_in_fold_;
  all_reduce(context, in_fold);
  if (users < 2 || std::ranges::count(in_fold, 1) > 0) return {mean, NAN, NAN};
  const double squares = sum_over_ranks(
      context,
      std::inner_product(influences_.begin(), influences_.end(), influences_.begin(), 0.0));
  const double standard_error = std::sqrt(squares * users / (users - 1)) / folds_;
  const double margin = quantile(boost::math::students_t(users - 1), 0.975) * standard_error;
  return {mean, mean - margin, mean + margin};
}

Tally Tally::minus(const Tally& other) const {
  Tally difference = *this;
  difference.sum_ -= other.sum_;
  for (std::size_t u = 0; u < influences_.size(); ++u) {
    difference.influences_[u] -= other.influences_[u];
  }
  return difference;
}

}  // namespace sparserec
