// autorec: an autoencoder of each item's ratings, with one hidden layer (Sedhain et al. 2015).
//
//   predictor  r_ui = μ + b_i + b_u + w_u · h_i,  h_i = tanh(c + Σ_v x_vi e_v) over i's raters v,
//              where x_vi is the standardised rating plus `presence`, and b_i is the baseline's
//   objective  Σ (r_ui − the predictor)² + λ Σ |w_u|² + Σ λ_v |e_v|² + λ_bias Σ b_u²,
//              λ_v = λ_encoder + n_v² / 2λ, so that copying a heavy user's ratings never pays
//   cost       O(ratings × rank) an epoch, by Adam on batches of items
//
// Given the codes h, a user's output weights are a ridge regression. That folds a history in.

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/random.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "recommend/scorers/ridge_fold_in.hpp"
#include "recommend/training/epochs.hpp"

namespace sparserec::models::autorec {
namespace {

constexpr std::size_t batches = 8;
constexpr double bias_reg = 5;

RidgePenalties penalties(const Settings& settings) {
  return {{settings.real("reg")}, Penalty{bias_reg}};
}

/// Weights with their moments under Adam (Kingma and Ba 2015).
struct Weights {
  Weights(std::size_t rows, std::size_t columns)
      : values(rows, columns), means(rows, columns), squares(rows, columns) {}

  void descend(std::size_t row, std::span<const float> gradient, float penalty, float step) {
    const std::span<float> value = values.row(row);
    const std::span<float> mean = means.row(row);
    const std::span<float> square = squares.row(row);
    for (std::size_t k = 0; k < std::min(gradient.size(), values.columns()); ++k) {
      // The small constants keep the moments of idle weights from becoming denormal.
      const float g = gradient[k] + penalty * value[k] + 1e-12F;
      mean[k] += 0.1F * (g - mean[k]);
      square[k] += 0.01F * (g * g + 1e-8F - square[k]);
      value[k] -= step * mean[k] / std::sqrt(square[k]);
    }
  }

  Matrix values;
  Matrix means;
  Matrix squares;
};

class AutoRec final : public Trainer {
 public:
  AutoRec(const Settings& settings, const TrainingData& data, const Context& context)
      : Trainer(settings, data, context),
        baseline_(data.biases()),
        deviation_(data.deviation()),
        presence_(settings.real("presence")),
        rank_(settings.integer("rank")),
        encoder_(data.users(), rank_),
        decoder_(data.users(), rank_),
        hidden_bias_(1, rank_),
        user_biases_(data.users(), 1),
        codes_(data.items(), rank_),
        slopes_(data.items(), rank_) {
    const SparseView ratings = data.rated().matrix();
    by_item_ = transpose(ratings, context);
    for (std::size_t batch = 0; batch < batches; ++batch) {
      by_user_.push_back(filter_entries(
          ratings, context, [&](Offset at) { return ratings.indices[at] % batches == batch; }));
    }
    for (Index user = 0; user < data.users(); ++user) {
      Random random = Random(context.seed, "autorec").at(user);
      user_biases_.values(user, 0) = baseline_.users[user] / deviation_;
      for (std::size_t k = 0; k < rank_; ++k) decoder_.values(user, k) = 0.003 * random.normal();
    }
  }

  double run_epoch(std::size_t epoch) override {
    double error = 0;
    for (std::size_t batch = 0; batch < batches; ++batch) {
      // The step falls to 0, with Adam's correction for moments that start at 0.
      const double taken = epoch * batches + batch;
      const double step = settings_.real("step") *
                          (1 - taken / (settings_.integer("epochs") * batches)) *
                          std::sqrt(1 - std::pow(0.99, taken + 1)) / (1 - std::pow(0.9, taken + 1));
      error += propagate(batch);
      update(batch, step);
    }
    return error;
  }

  double validation_loss(const TrainingData& held_out) override {
    encode_all();
    return squared_error(held_out, context_, [&](Index user, Index item) {
      return baseline_.mean + baseline_.items[item] + deviation_ * output(user, item);
    });
  }

  Arrays finish() override {
    encode_all();
    Factors factors{
        .mean = baseline_.mean, .item_biases = baseline_.items, .items = std::move(codes_)};
    fold_in_users(*ridge_fold_in(ItemFactors::of(factors), penalties(settings_)), data_, context_,
                  factors);
    return store_factors(std::move(factors), context_);
  }

 private:
  float input(float rating) const { return (rating - baseline_.mean) / deviation_ + presence_; }
  float output(Index user, Index item) const {
    return user_biases_.values(user, 0) + kernels::dot(decoder_.values.row(user), codes_.row(item));
  }
  float error(Index user, Index item, float rating) const {
    return output(user, item) - (rating - baseline_.mean - baseline_.items[item]) / deviation_;
  }

  void encode(Index item) {
    const SparseRow raters = by_item_.row(item);
    const std::span<float> code = codes_.row(item);
    std::ranges::copy(hidden_bias_.values.row(0), code.begin());
    for (std::size_t v = 0; v < raters.size(); ++v) {
      kernels::add_scaled(input(raters.values[v]), encoder_.values.row(raters.indices[v]), code);
    }
    for (float& unit : code) unit = std::tanh(unit);
  }

  void encode_all() {
    for_each_row(by_item_, context_, [&](Index item) { encode(item); });
  }

  /// Finds the batch's codes, and the loss's slope by each unit's input. Returns the squared error.
  double propagate(std::size_t batch) {
    const std::size_t count = (by_item_.rows + batches - 1 - batch) / batches;
    return parallel_sum<double>(context_, count, row_grain(by_item_, 2048), [&](Block block) {
      double squares = 0;
      for (Index item = block.begin * batches + batch; item < block.end * batches;
           item += batches) {
        encode(item);
        const SparseRow raters = by_item_.row(item);
        const std::span<float> slope = slopes_.row(item);
        std::ranges::fill(slope, 0);
        for (std::size_t v = 0; v < raters.size(); ++v) {
          const float e = error(raters.indices[v], item, raters.values[v]);
          kernels::add_scaled(e, decoder_.values.row(raters.indices[v]), slope);
          squares += e * e;
        }
        for (std::size_t k = 0; k < rank_; ++k) slope[k] *= 1 - codes_(item, k) * codes_(item, k);
      }
      return squares;
    });
  }

  void update(std::size_t batch, float step) {
    const SparseView ratings = by_user_[batch];
    const float reg = settings_.real("reg");
    const float encoder_reg = settings_.real("encoder_reg");
    parallel_for(context_, ratings.rows, row_grain(ratings, 2048), [&](Block block) {
      std::vector<float> by_decoder(padded(rank_));
      std::vector<float> by_encoder(padded(rank_));
      for (Index user = block.begin; user < block.end; ++user) {
        const float count = data_.rated().matrix().row_size(user);
        if (count == 0) continue;
        std::ranges::fill(by_decoder, 0);
        std::ranges::fill(by_encoder, 0);
        float by_bias = 0;
        const SparseRow row = ratings.row(user);
        for (std::size_t j = 0; j < row.size(); ++j) {
          const float e = error(user, row.indices[j], row.values[j]);
          by_bias += e;
          kernels::add_scaled(e, codes_.row(row.indices[j]), by_decoder);
          kernels::add_scaled(input(row.values[j]), slopes_.row(row.indices[j]), by_encoder);
        }
        decoder_.descend(user, by_decoder, reg / batches, step);
        encoder_.descend(user, by_encoder, (encoder_reg + count * count / (2 * reg)) / batches,
                         step);
        user_biases_.descend(user, {&by_bias, 1}, bias_reg / batches, step);
      }
    });
    std::vector<float> by_hidden_bias(padded(rank_));
    for (Index item = batch; item < by_item_.rows; item += batches) {
      kernels::add_scaled(1, slopes_.row(item), by_hidden_bias);
    }
    hidden_bias_.descend(0, by_hidden_bias, 0, step);
  }

  const Biases& baseline_;
  double deviation_;
  double presence_;
  std::size_t rank_;
  SparseMatrix by_item_;
  std::vector<SparseMatrix> by_user_;  // Each batch's ratings.
  Weights encoder_;
  Weights decoder_;
  Weights hidden_bias_;
  Weights user_biases_;
  Matrix codes_;
  Matrix slopes_;
};

/// The noise that the network could learn by heart grows with the sizes of the row and the column
/// that a typical rating stands in.
void resolve(Settings& settings, const TrainingData& data) {
  const SparseView ratings = data.rated().matrix();
  const double pairs = entry_pairs(row_sizes(ratings)) + entry_pairs(data.rated_counts().by_item);
  settings.resolve("encoder_reg", std::max(100.0, pairs / data.shape().entries));
}

double memory(const Settings& settings, const TrainingData& data) {
  const double row = 4.0 * padded(settings.integer("rank"));
  return 16 * data.shape().entries + (7 * row + 256) * data.users() + 3 * row * data.items();
}

}  // namespace

ModelDefinition definition() {
  return {.name = "autorec",
          .summary = "A neural autoencoder of each item's ratings, with one hidden layer",
          .task = Task::ratings,
          .explains = Explains::everyone,
          .parameters = with_epoch_parameters(
              "25", {rank_parameter("64", log_range(16, 256), "hidden units"),
                     {.name = "reg",
                      .domain = positive_reals(),
                      .default_value = "100",
                      .search = log_range(10, 1000),
                      .help = "penalty on the output weights"},
                     {.name = "encoder_reg",
                      .domain = positive_reals(),
                      .default_value = "auto",
                      .search = log_range(10, 2000),
                      .help = "penalty on the input weights"},
                     {.name = "presence",
                      .domain = reals(0, 100),
                      .default_value = "3",
                      .search = linear_range(0, 5),
                      .help = "what the fact of a rating adds to the input, in deviations"},
                     {.name = "step",
                      .domain = positive_reals(1),
                      .default_value = "0.003",
                      .search = log_range(0.0005, 0.02),
                      .help = "first learning rate"}}),
          .resolve = resolve,
          .memory = memory,
          .train = train_by_epochs<AutoRec>,
          .open = open_with_ridge<penalties>};
}

}  // namespace sparserec::models::autorec
