#include "recommend/biases.hpp"

#include <algorithm>
#include <functional>

#include "base/all_reduce.hpp"
#include "base/parallel.hpp"
#include "data/counts.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// Sums over each item's raters without a transpose: each stripe of users adds into its own array.
class ItemSums {
 public:
  explicit ItemSums(SparseView ratings) : users_(ratings.rows), items_(ratings.columns) {
    const std::size_t affordable = ratings.entries() / (8 * (items_ + 4096));
    grain_ = 1 + users_ / std::clamp<std::size_t>(affordable, 1, 256);
    stripes_.resize(block_count(users_, grain_));
  }

  /// `add_user(user, sums)` adds one user's terms.
  template <class AddUser>
  std::vector<double> operator()(const Context& context, const AddUser& add_user) {
    parallel_for(context, users_, grain_, [&](Block block) {
      std::vector<double>& sums = stripes_[block.number];
      sums.assign(items_, 0);
      for (Index user = block.begin; user < block.end; ++user) add_user(user, sums.data());
    });
    std::vector<double> total(items_);
    parallel_for(context, items_, 4096, [&](Block block) {
      for (const std::vector<double>& sums : stripes_) {
        for (std::size_t item = block.begin; item < block.end; ++item) total[item] += sums[item];
      }
    });
    all_reduce(context, total);
    return total;
  }

 private:
  std::size_t users_;
  std::size_t items_;
  std::size_t grain_;
  std::vector<std::vector<double>> stripes_;
};

}  // namespace

double mean_rating(SparseView ratings, const Context& context) {
  const Offset count = total_count(ratings.entries(), context);
  return count > 0 ? sum_values(ratings, context, std::identity()) / count : 0;
}

Biases zero_biases(SparseView ratings, const BiasOptions& options, const Context& context) {
  return {mean_rating(ratings, context), std::vector<float>(ratings.rows),
          std::vector<float>(ratings.columns), options.user_reg};
}

Biases fit_biases(SparseView ratings, const BiasOptions& options, const Context& context) {
  Biases biases = zero_biases(ratings, options, context);
  const Baseline baseline = Baseline::of(biases);
  ItemSums sum_by_item(ratings);
  const std::vector<Index> counts = count_entries(ratings, context).by_item;

  // One pass ends a sweep with b_u and gathers the next sweep's Σ (r_ui − μ − b_u).
  for (std::size_t sweep = 0;; ++sweep) {
    const std::vector<double> deviations = sum_by_item(context, [&](Index user, double* sums) {
      const SparseRow row = ratings.row(user);
      if (sweep > 0) biases.users[user] = baseline.user_bias(row);
      const double offset = biases.mean + biases.users[user];
      for (std::size_t i = 0; i < row.size(); ++i) sums[row.indices[i]] += row.values[i] - offset;
    });
    if (sweep == options.sweeps) return biases;
    for (Index item = 0; item < ratings.columns; ++item) {
      if (counts[item] == 0) continue;
      biases.items[item] = static_cast<float>(deviations[item] / (options.item_reg + counts[item]));
    }
  }
}

std::vector<float> residuals(SparseView ratings, const Biases& biases, const Context& context) {
  return map_values(ratings, context, [&](Index user, Index item, float rating) {
    return rating - biases.estimate(user, item);
  });
}

void Baseline::store(const Biases& biases, Arrays& arrays) {
  arrays.put_number("baseline.mean", biases.mean);
  arrays.put("baseline.items", biases.items);
  arrays.put_number("baseline.user_reg", biases.user_reg);
}

Baseline Baseline::open(const Arrays& arrays, Index items) {
  return {arrays.number("baseline.mean"), arrays.vector<float>("baseline.items", items),
          arrays.number("baseline.user_reg")};
}

float Baseline::user_bias(SparseRow rated) const {
  if (rated.empty()) return 0;
  double sum = 0;
  for (std::size_t j = 0; j < rated.size(); ++j) sum += deviation(rated, j);
  return static_cast<float>(sum / (user_reg + rated.size()));
}

}  // namespace sparserec
