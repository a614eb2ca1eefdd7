// svd++: a user's vector also draws on which items they have, whatever they made of them (Koren
// 2008).
//
//   predictor  r_ui = μ + b_u + b_i + (p_u + z_u) · q_i, with z_u = Σ_{j ∈ N(u)} y_j / √|N(u)|
//   objective  that of funk-svd, + λ_y Σ |y_j|²
//   cost       O(ratings × rank) an epoch

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kernels/vector.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/descent.hpp"
#include "recommend/training/implicit_factors.hpp"
#include "recommend/training/random_factors.hpp"

namespace sparserec::models::svd_plus_plus {
namespace {

constexpr FactorForm form = FactorForm::biased;

constexpr DescentDefaults adaptive{
    .rank = 48, .epochs = 12, .step = 0.25, .reg = 1.15, .reg_exponent = 0.5, .init = 0.05};
constexpr DescentDefaults plain{
    .rank = 20, .epochs = 20, .step = 0.007, .reg = 0.02, .reg_exponent = 1, .init = 0.1};

/// In terms of w_u = p_u + z_u, this is funk-svd with a penalty on w_u − z_u. So epochs of descent,
/// in which w_u shrinks towards z_u, alternate with a regression of the w_u on the y_j.
class AlternatingDescent final : public Descent {
 public:
  AlternatingDescent(const Settings& settings, const TrainingData& data, const Context& context)
      : Descent(settings, data, context, form),
        regression_(data, settings.integer("rank"), descent_penalties(settings, form).vector,
                    settings.real("implicit_reg"), context) {}

  double run_epoch(std::size_t epoch) override {
    if (epoch > 0) regression_.approach(factors().users, 2);
    kernels::RatingDescent anchored = problem(epoch);
    anchored.anchors = regression_.sums();
    return sweep(anchored, epoch);
  }

  Arrays finish() override {
    Arrays arrays = Descent::finish();
    arrays.put("item.implicit", std::move(regression_).release());
    return arrays;
  }

 private:
  ImplicitRegression regression_;
};

/// Koren's descent, in which each rating moves all of its user's y_j. While one user is in hand,
/// p_u and z_u shrink alike and get the same gradients, so it is enough to follow their sum and to
/// update each y_j afterwards. Users share the y_j, and therefore go one at a time.
class SerialDescent final : public Descent {
 public:
  SerialDescent(const Settings& settings, const TrainingData& data, const Context& context)
      : Descent(settings, data, context, form),
        seen_(data.all().matrix()),
        own_(factors().users),
        implicit_(random_factors(data.all_counts().by_item, own_.columns(),
                                 {0, settings.real("init")}, "implicit factors", context)),
        start_(padded(own_.columns())) {}

  double run_epoch(std::size_t epoch) override {
    const kernels::RatingDescent all = problem(epoch);
    double squared_errors = 0;
    for (Index user = 0; user < seen_.rows; ++user) {
      if (user % 256 == 0) checkpoint(context_);
      if (all.ratings.row_size(user) > 0) squared_errors += descend_user(all, user);
    }
    return or_diverged(squared_errors, epoch);
  }

  double validation_loss(const TrainingData& held_out) override {
    for (Index user = 0; user < seen_.rows; ++user) sum_parts(user);
    return Descent::validation_loss(held_out);
  }

  Arrays finish() override {
    for (Index user = 0; user < seen_.rows; ++user) sum_parts(user);
    Arrays arrays = Descent::finish();
    arrays.put("item.implicit", std::move(implicit_));
    return arrays;
  }

 private:
  /// w_u = p_u + z_u
  std::span<float> sum_parts(Index user) {
    const std::span<float> sum = factors().users.row(user);
    std::ranges::copy(own_.row(user), sum.begin());
    add_implicit_sum(implicit_, seen_.row(user).indices, sum);
    return sum;
  }

  double descend_user(kernels::RatingDescent descent, Index user) {
    const std::span<float> sum = sum_parts(user);
    std::ranges::copy(sum, start_.begin());
    kernels::LearningRate rate = descent.users.rates[user];
    rate.step *= 2;
    descent.users = {descent.users.vectors.row_range(user, user + 1),
                     descent.users.biases.subspan(user, 1), std::span(&rate, 1)};
    const auto count = static_cast<Index>(descent.ratings.row_size(user));
    const std::array run{kernels::Run{descent.ratings.offsets[user], count, 0}};
    const double squared_errors = kernels::descend(descent, run);

    // What the shrinking does not account for is the gradients: half to p_u, and half to z_u.
    const auto keep = static_cast<float>(std::pow(rate.keep, count));
    kernels::add_scaled(-keep, start_, sum);
    const auto update = [&](std::span<float> vector, float share) {
      for (std::size_t k = 0; k < vector.size(); ++k) vector[k] = keep * vector[k] + share * sum[k];
    };
    const std::span<const Index> items = seen_.row(user).indices;
    update(own_.row(user), 0.5F);
    for (const Index item : items) update(implicit_.row(item), implicit_weight(items.size()) / 2);
    return squared_errors;
  }

  SparseView seen_;
  Matrix own_;
  Matrix implicit_;
  Buffer<float> start_;
};

/// z_u follows from the history, and p_u and b_u from ridge regression on what z_u leaves.
class ImplicitFoldIn final : public FoldIn {
 public:
  explicit ImplicitFoldIn(const StoredModel& model)
      : items_(ItemFactors::open(model)),
        implicit_(model.rows(Per::item, "item.implicit", items_.vectors.columns)),
        ridge_(ridge_fold_in(items_, descent_penalties(model.settings, form))) {}

  float fold_in(const Query& query, std::span<float> vector) const override {
    const std::vector<float> left = remainders(query);
    const float bias = ridge_->fold_in({.rated = {query.rated.indices, left}}, vector);
    add_implicit_sum(implicit_, query.seen.indices, vector);
    return bias;
  }

  std::optional<Terms> terms(const Query& query, Index item) const override {
    Terms terms;
    for (const Index other : query.seen.indices) {
      const float product = kernels::dot(implicit_.row(other), items_.vectors.row(item));
      terms.push_back({other, product * implicit_weight(query.seen.size())});
    }
    const std::vector<float> left = remainders(query);
    const auto of_ratings = ridge_->terms({.rated = {query.rated.indices, left}}, item);
    if (!of_ratings) return std::nullopt;
    for (const Explanation::Term& term : *of_ratings) {
      std::ranges::lower_bound(terms, term.item, {}, &Explanation::Term::item)->contribution +=
          term.contribution;
    }
    return terms;
  }

 private:
  /// r_ui − z_u · q_i
  std::vector<float> remainders(const Query& query) const {
    Buffer<float> z(padded(implicit_.columns));
    add_implicit_sum(implicit_, query.seen.indices, z);
    std::vector<float> left(query.rated.size());
    for (std::size_t j = 0; j < left.size(); ++j) {
      left[j] = query.rated.values[j] - kernels::dot(z, items_.vectors.row(query.rated.indices[j]));
    }
    return left;
  }

  ItemFactors items_;
  MatrixView implicit_;
  std::unique_ptr<FoldIn> ridge_;
};

void resolve(Settings& settings, const TrainingData& data) {
  resolve_descent(settings, data, form, is_adaptive(settings) ? adaptive : plain);
  settings.resolve("implicit_reg", 15 * data.deviation());
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data);
  const double rank = settings.real("rank");
  if (!is_adaptive(settings)) return descent_memory(settings, data) + n.vectors(rank);
  // The regression holds N and its transpose, two vectors a user, and five an item for its solver.
  return descent_memory(settings, data) + 12.0 * data.all().size() + 12 * (n.users + n.items) +
         dense_bytes(2 * n.users + 4 * n.items, rank);
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  return is_adaptive(settings) ? train_by_epochs<AlternatingDescent>(settings, data, context)
                               : train_by_epochs<SerialDescent>(settings, data, context);
}

}  // namespace

ModelDefinition definition() {
  std::vector<Parameter> parameters = descent_parameters(form);
  parameters.push_back({.name = "implicit_reg",
                        .domain = positive_reals(1e30),
                        .default_value = "auto",
                        .search = log_range(2, 200),
                        .help = "the adaptive solver's penalty on an item's implicit vector"});
  return {.name = "svd++",
          .summary = "funk-svd that also learns from which items a user has rated",
          .task = Task::ratings,
          .explains = Explains::new_histories,
          .parameters = std::move(parameters),
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open_with_fold_in<ImplicitFoldIn>};
}

}  // namespace sparserec::models::svd_plus_plus
