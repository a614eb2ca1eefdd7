#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/function_ref.hpp"
#include "base/settings.hpp"
#include "data/counts.hpp"
#include "recommend/biases.hpp"
#include "recommend/decay.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

class SvdMemo;

/// What a positive weighs, given its count. On explicit data every count is 1.
using CountWeight = FunctionRef<float(float count)>;
inline constexpr auto ignore_count = [](float /*count*/) { return 1.0F; };

/// Where the events lie that a model should find, beside those that it learns from.
struct Outlook {
  enum class Kind {
    future,      ///< After them all, as when it is put to use.
    next_event,  ///< After each user's own.
    anywhere,    ///< Among them, as in a random holdout.
  };

  Kind kind = Kind::future;
  std::optional<double> days;  ///< How far into the future, if a backtest says so.
};

/// What the fitted model will be asked for. A trainer may skip what only the other use needs.
struct Uses {
  bool ratings = true;
  bool lists = true;
  Outlook outlook = {};
};

/// The training ratings in the forms that trainers want. Not for sharing between threads.
class TrainingData {
 public:
  TrainingData(Ratings ratings, Uses uses, Context context, SvdMemo* svd_memo = nullptr);

  /// Every interaction. Some values may be `unrated`.
  const Ratings& all() const { return all_; }
  /// The entries that carry a value: what models of ratings learn from.
  const Ratings& rated() const { return rated_; }
  const Interpretation& interpretation() const { return all_.interpretation(); }
  Uses uses() const { return uses_; }
  /// Null unless several fits on this data may share their decompositions.
  SvdMemo* svd_memo() const { return svd_memo_; }
  const Context& context() const { return context_; }
  Index users() const { return all_.users().size(); }
  Index items() const { return all_.items().size(); }

  // Counts and statistics cover all the users, wherever they are held. Each is taken once.
  const Counts& all_counts() const;
  const Counts& rated_counts() const { return rated_counts_; }
  /// Of all but the disliked.
  const Counts& liked_counts() const;
  const Counts& positive_counts(const Settings& settings) const;
  Offset event_count() const { return total_count(all_.events().size(), context_); }
  /// Of the rated entries.
  const Shape& shape() const { return rated_counts_.shape; }
  /// The ratings' standard deviation (1 if they are all equal): the unit of scale for defaults.
  double deviation() const;
  /// About the largest singular value that pure noise would have, σ (√n_user + √n_item), in the
  /// ratings divided by (n_user n_item)^(exponent / 2). A penalty that large removes the noise.
  double noise_level(double exponent) const;
  /// The baseline at its default settings, fitted on first use.
  const Biases& biases() const;

  /// Whether the events have times, and not all the same one.
  bool has_times() const;
  /// end_of_log, to which ages run. The data has times.
  Time end_time() const;

  /// By the model's decay_parameter(), if it has one.
  Decay decay(const Settings& settings) const {
    return is_decaying(settings) ? Decay(settings.real("half_life"), end_time()) : Decay();
  }

  /// What a ranking model learns from, by its learn_parameter(). Each value is the weight of the
  /// count, times that of the age under the model's Decay.
  SparseMatrix positives(const Settings& settings, CountWeight weight = ignore_count) const;
  /// The mean weight of an entry's age under the model's Decay.
  double mean_decay(const Settings& settings) const;

 private:
  Ratings all_;
  Ratings rated_;
  Uses uses_;
  Context context_;
  SvdMemo* svd_memo_;
  Counts rated_counts_;
  mutable std::optional<Counts> all_counts_, liked_counts_;
  mutable std::optional<double> deviation_;
  mutable std::optional<Biases> biases_;
  mutable std::optional<bool> has_times_;
  mutable std::optional<Time> end_time_;
};

/// TrainingData::positives without decay, of any interactions.
SparseMatrix positive_entries(SparseView matrix, const Interpretation& meaning,
                              const Settings& settings, CountWeight weight, const Context& context);

}  // namespace sparserec
