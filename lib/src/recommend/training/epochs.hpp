// The one loop of every model that learns in epochs: progress, cancellation, divergence and early
// stopping.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "linalg/csr.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/scorers/factors.hpp"

namespace sparserec {

/// A model in training.
class Trainer {
 public:
  /// It borrows all three.
  Trainer(const Settings& settings, const TrainingData& data, const Context& context)
      : settings_(settings), data_(data), context_(context) {}
  virtual ~Trainer() = default;

  /// One pass over the data, counted from 0. Returns any measure of the fit that comes cheaply: one
  /// that is not finite ends training with an error.
  virtual double run_epoch(std::size_t epoch) = 0;
  /// The loss, lower being better, on entries whose users and items may not have been trained on.
  /// Asked only under early stopping.
  virtual double validation_loss(const TrainingData& held_out) = 0;
  /// Called once, after the last epoch.
  virtual Arrays finish() = 0;

 protected:
  const Settings& settings_;
  const TrainingData& data_;
  const Context& context_;
};

/// Each entry is held out by chance. Nothing, if that leaves either part without a rating.
std::optional<Fold> cut_validation(const Ratings& ratings, double share, const Context& context);

/// The data outlives the trainer.
using StartTrainer = FunctionRef<std::unique_ptr<Trainer>(const TrainingData&)>;

/// Runs `epochs` epochs. With a `patience`, a trial run without a validation part first finds the
/// epoch to stop at, and the model then learns from all the data up to that epoch.
Arrays train_by_epochs(const Settings& settings, const TrainingData& data, const Context& context,
                       StartTrainer start);

/// A ModelDefinition::train, for a trainer that is constructed from the same arguments and `more`.
template <class Kind, auto... more>
Arrays train_by_epochs(const Settings& settings, const TrainingData& data, const Context& context) {
  return train_by_epochs(settings, data, context, [&](const TrainingData& part) {
    return std::unique_ptr<Trainer>(std::make_unique<Kind>(settings, part, context, more...));
  });
}

/// Adds `epochs`, with this default, and the `patience` and `validation` of early stopping.
std::vector<Parameter> with_epoch_parameters(const char* epochs, std::vector<Parameter> parameters);

/// The validation loss of a model of ratings: Σ (r_ui − predict(u, i))², clipped to the scale.
double squared_error(const TrainingData& held_out, const Context& context,
                     FunctionRef<double(Index, Index)> predict);
double squared_error(const TrainingData& held_out, const Context& context, const Factors& factors);

}  // namespace sparserec
