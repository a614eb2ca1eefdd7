// soft-impute: completes the baseline's residuals E with a matrix of small nuclear norm (Mazumder,
// Hastie and Tibshirani 2010). An epoch fills the missing cells from the estimate, and lowers each
// singular value of the result by λ. The filled matrix is sparse plus low-rank, and never formed.
//
//   predictor  r_ui = μ + b_u + b_i + Z_ui
//   objective  ½ Σ (E_ui − Z_ui)² + λ ‖Z‖∗
//   cost       O(ratings × rank + (users + items) × rank²) an epoch
//
// At the minimum Z = U Σ Vᵀ, each row of U√Σ is a ridge regression on V√Σ with the same λ, which is
// how a history is folded in.

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "linalg/subspace.hpp"
#include "recommend/scorers/ridge_fold_in.hpp"
#include "recommend/sizes.hpp"
#include "recommend/svd_solver.hpp"
#include "recommend/training/epochs.hpp"

namespace sparserec::models::soft_impute {
namespace {

/// Column k times scale(values[k]).
template <class Scale>
Matrix scaled(Matrix vectors, std::span<const double> values, const Scale& scale) {
  std::vector<float> scales(values.size());
  std::ranges::transform(values, scales.begin(), scale);
  for (std::size_t r = 0; r < vectors.rows(); ++r) {
    std::ranges::transform(vectors.row(r), scales, vectors.row(r).begin(), std::multiplies());
  }
  return vectors;
}

RidgePenalties penalties(const Settings& settings) {
  return {{settings.real("reg")}, Penalty{BiasOptions().user_reg}};
}

/// Z, and what it leaves of E.
struct Completion {
  /// c U Σ
  Matrix left_times(double c) const {
    return scaled(svd.left, svd.values, [&](double value) { return c * value; });
  }

  SvdFactors svd;
  std::vector<float> errors;
};

class SoftImpute final : public Trainer {
 public:
  SoftImpute(const Settings& settings, const TrainingData& data, const Context& context)
      : Trainer(settings, data, context),
        ratings_(data.rated().matrix()),
        residuals_(residuals(ratings_, data.biases(), context)),
        current_{{{ratings_.rows, 0}, {}, {ratings_.columns, 0}}, residuals_},
        previous_(current_) {}

  double run_epoch(std::size_t epoch) override {
    Completion next{decompose_filled(epoch / (epoch + 3.0))};
    for (double& value : next.svd.values) value = std::max(value - settings_.real("reg"), 0.0);
    const Matrix left = next.left_times(1);
    next.errors = map_values(
        ratings_.with_values(residuals_), context_, [&](Index user, Index item, float residual) {
          return residual - kernels::dot(left.row(user), next.svd.right.row(item));
        });
    previous_ = std::exchange(current_, std::move(next));
    return current_.svd.values.front();
  }

  double validation_loss(const TrainingData& held_out) override {
    return squared_error(held_out, context_, factors());
  }

  Arrays finish() override { return store_factors(factors(), context_); }

 private:
  /// Fills from Y = Z + θ (Z − Z_before), as in Yao and Kwok (2015): the error then falls as
  /// 1/epochs². Y moves little, so one step from the last singular vectors keeps up with it.
  SvdFactors decompose_filled(double momentum) const {
    std::vector<float> errors(residuals_.size());
    kernels::add_scaled(1 + momentum, current_.errors, errors);
    kernels::add_scaled(-momentum, previous_.errors, errors);
    const Matrix ahead = current_.left_times(1 + momentum);
    const Matrix behind = previous_.left_times(-momentum);

    const SparseOperator known(ratings_.with_values(errors), context_);
    const PlusLowRank partly_filled(known, ahead, current_.svd.right);
    return truncated_svd(PlusLowRank(partly_filled, behind, previous_.svd.right),
                         {.rank = settings_.integer("rank"),
                          .tolerance = 1e-3,
                          .start_left = current_.svd.left,
                          .start_right = current_.svd.right,
                          .max_steps = 2,
                          .solver = svd_solver(settings_)},
                         context_);
  }

  Factors factors() const {
    Factors fit{.mean = data_.biases().mean,
                .item_biases = data_.biases().items,
                .items = scaled(current_.svd.right, current_.svd.values,
                                [](double value) { return std::sqrt(value); })};
    const std::vector<Index>& counts = data_.rated_counts().by_item;
    for (Index item = 0; item < ratings_.columns; ++item) {
      if (counts[item] == 0) std::ranges::fill(fit.items.row(item), 0);
    }
    fold_in_users(*ridge_fold_in(ItemFactors::of(fit), penalties(settings_)), data_, context_, fit);
    return fit;
  }

  SparseView ratings_;
  std::vector<float> residuals_;
  Completion current_;
  Completion previous_;
};

/// Pure noise would have singular values up to about σ (√m + √n), with m and n the counts of the
/// user and the item of an average rating. The penalty takes away most of that.
void resolve(Settings& settings, const TrainingData& data) {
  resolve_svd_solver(settings);
  const SparseView ratings = data.rated().matrix();
  const Shape& shape = data.shape();
  const double m = entry_pairs(row_sizes(ratings));
  const double n = entry_pairs(data.rated_counts().by_item);
  const double noise = data.deviation() * (std::sqrt(m) + std::sqrt(n)) / std::sqrt(shape.entries);
  settings.resolve("reg", 0.53 * noise);
  settings.resolve("rank", std::min(8 * shape.entries / (shape.users + shape.items), 48.0));
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data);
  const double rank = std::min({settings.real("rank"), n.users, n.items});
  // Two completions with their errors, and their scaled copies; a basis of three blocks as wide as
  // the rank.
  return svd_memory(n.users, n.items, n.entries, rank) + 6 * n.vectors(rank) + 16 * n.entries;
}

}  // namespace

ModelDefinition definition() {
  return {.name = "soft-impute",
          .summary = "Repeated SVDs that fill in the missing ratings: accurate, with sound lists",
          .task = Task::ratings,
          .explains = Explains::everyone,
          .parameters = with_epoch_parameters(
              "14", {{.name = "rank",
                      .domain = integers(1, 1024),
                      .default_value = "auto",
                      .search = log_range(8, 128),
                      .help = "the most singular values that may outlast the penalty"},
                     {.name = "reg",
                      .domain = positive_reals(),
                      .default_value = "auto",
                      .search = log_range(2, 500),
                      .help = "what each singular value loses, in the units of the ratings"},
                     svd_solver_parameter()}),
          .resolve = resolve,
          .memory = memory,
          .train = train_by_epochs<SoftImpute>,
          .open = open_with_ridge<penalties>};
}

}  // namespace sparserec::models::soft_impute
