#include "recommend/training/epochs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/random.hpp"
#include "kernels/vector.hpp"

namespace sparserec {
namespace {

double require_finite(double loss, const Settings& settings, std::size_t epoch) {
  if (std::isfinite(loss)) return loss;
  fail(ErrorCode::numerical, "{} diverged in epoch {}. Try a smaller step or more regularisation.",
       settings.spec(), epoch + 1);
}

/// The number of epochs that gives the least loss on a validation part.
std::size_t best_epochs(const Settings& settings, const TrainingData& data, const Context& context,
                        StartTrainer start) {
  const std::size_t limit = settings.integer("epochs");
  const std::optional<Fold> fold = cut_validation(data.all(), settings.real("validation"), context);
  if (!fold) return limit;
  const TrainingData part(fold->train, data.uses(), context);
  const TrainingData held_out(fold->test, data.uses(), context);
  const std::unique_ptr<Trainer> trainer = start(part);
  const std::string task = settings.name() + ", validating";

  std::size_t best = 0;
  double least_loss = unbounded;
  for (std::size_t epoch = 0; epoch < std::min(limit, best + settings.integer("patience"));
       ++epoch) {
    checkpoint(context, {task, epoch, limit});
    require_finite(trainer->run_epoch(epoch), settings, epoch);
    const double loss = require_finite(trainer->validation_loss(held_out), settings, epoch);
    if (loss >= least_loss) continue;
    least_loss = loss;
    best = epoch + 1;
  }
  return best;
}

}  // namespace

std::optional<Fold> cut_validation(const Ratings& ratings, double share, const Context& context) {
  const Random random(context.seed, "validation part");
  const Offset first = shard_of(context, ratings.size()).first;
  std::vector<std::uint8_t> kept(ratings.size());
  std::vector<std::uint8_t> held(ratings.size());
  for_each_entry(ratings.matrix(), context, [&](Index /*user*/, Offset at) {
    (random.at(first + at).uniform() < share ? held : kept)[at] = 1;
  });
  Fold fold{ratings.select(kept, context), ratings.select(held, context)};
  for (const Ratings* part : {&fold.train, &fold.test}) {
    const bool has_rating = std::ranges::any_of(part->matrix().values, is_rated);
    if (sum_over_ranks(context, has_rating ? 1 : 0) == 0) return std::nullopt;
  }
  return fold;
}

Arrays train_by_epochs(const Settings& settings, const TrainingData& data, const Context& context,
                       StartTrainer start) {
  const std::size_t epochs = settings.integer("patience") > 0
                                 ? best_epochs(settings, data, context, start)
                                 : settings.integer("epochs");
  const std::unique_ptr<Trainer> trainer = start(data);
  for (std::size_t epoch = 0; epoch < epochs; ++epoch) {
    checkpoint(context, {settings.name(), epoch, epochs});
    require_finite(trainer->run_epoch(epoch), settings, epoch);
  }
  checkpoint(context, {settings.name(), epochs, epochs});
  Arrays arrays = trainer->finish();
  arrays.put_number("epochs", static_cast<double>(epochs));
  return arrays;
}

double squared_error(const TrainingData& held_out, const Context& context,
                     FunctionRef<double(Index, Index)> predict) {
  const SparseView ratings = held_out.rated().matrix();
  const Scale scale = held_out.interpretation().scale;
  const auto own =
      parallel_sum<double>(context, ratings.rows, row_grain(ratings), [&](Block block) {
        double sum = 0;
        for (Index user = block.begin; user < block.end; ++user) {
          const SparseRow row = ratings.row(user);
          for (std::size_t j = 0; j < row.size(); ++j) {
            const double error =
                row.values[j] - scale.clip(static_cast<float>(predict(user, row.indices[j])));
            sum += error * error;
          }
        }
        return sum;
      });
  return sum_over_ranks(context, own);
}

double squared_error(const TrainingData& held_out, const Context& context, const Factors& factors) {
  const ItemFactors items = ItemFactors::of(factors);
  return squared_error(held_out, context, [&](Index user, Index item) {
    return items.base(item) + (factors.user_biases.empty() ? 0 : factors.user_biases[user]) +
           kernels::dot(factors.users.row(user), items.vectors.row(item));
  });
}

std::vector<Parameter> with_epoch_parameters(const char* epochs,
                                             std::vector<Parameter> parameters) {
  parameters.push_back({.name = "epochs",
                        .domain = integers(1, 100000),
                        .default_value = epochs,
                        .help = "passes over the data; under early stopping, the most"});
  parameters.push_back(
      {.name = "patience",
       .domain = integers(0, 100000),
       .default_value = "0",
       .help =
           "stop early after this many epochs with no gain on a validation part; 0 never does"});
  parameters.push_back({.name = "validation",
                        .domain = positive_reals(0.5),
                        .default_value = "0.1",
                        .help = "share of the training data that early stopping validates on"});
  return parameters;
}

}  // namespace sparserec
