#include "recommend/training_data.hpp"

#include <cmath>
#include <utility>

#include "data/events.hpp"
#include "data/windows.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// Whether the positives are all the entries, or all but the disliked.
bool learns_from_all(const Interpretation& meaning, const Settings& settings) {
  return settings.text("learn") == "all" || !meaning.is_explicit();
}

auto not_disliked(SparseView matrix, const Interpretation& meaning) {
  return [values = matrix.values, meaning](Offset at) { return !meaning.is_disliked(values[at]); };
}

}  // namespace

TrainingData::TrainingData(Ratings ratings, Uses uses, Context context, SvdMemo* svd_memo)
    : all_(std::move(ratings)),
      rated_(all_.rated(context)),
      uses_(uses),
      context_(std::move(context)),
      svd_memo_(svd_memo),
      rated_counts_(count_entries(rated_.matrix(), context_)) {}

const Counts& TrainingData::all_counts() const {
  if (!all_counts_) all_counts_ = count_entries(all_.matrix(), context_);
  return *all_counts_;
}

const Counts& TrainingData::liked_counts() const {
  const SparseView matrix = all_.matrix();
  if (!liked_counts_)
    liked_counts_ = count_entries(matrix, context_, not_disliked(matrix, interpretation()));
  return *liked_counts_;
}

const Counts& TrainingData::positive_counts(const Settings& settings) const {
  return learns_from_all(interpretation(), settings) ? all_counts() : liked_counts();
}

double TrainingData::deviation() const {
  if (deviation_) return *deviation_;
  const double mean = mean_rating(rated_.matrix(), context_);
  const double squares =
      sum_values(rated_.matrix(), context_, [&](float r) { return (r - mean) * (r - mean); });
  return deviation_.emplace(squares > 0 ? std::sqrt(squares / shape().entries) : 1);
}

double TrainingData::noise_level(double exponent) const {
  return deviation() * (std::sqrt(shape().per_user()) + std::sqrt(shape().per_item())) /
         std::pow(shape().typical_count(), exponent);
}

const Biases& TrainingData::biases() const {
  if (!biases_) biases_ = fit_biases(rated_.matrix(), {}, context_);
  return *biases_;
}

bool TrainingData::has_times() const {
  if (!has_times_) has_times_ = times_vary(all_.events().times, context_);
  return *has_times_;
}

Time TrainingData::end_time() const {
  if (!end_time_) end_time_ = end_of_log(all_.events().times, context_);
  return *end_time_;
}

SparseMatrix TrainingData::positives(const Settings& settings, CountWeight weight) const {
  const SparseView all = all_.matrix();
  SparseMatrix kept = positive_entries(all, interpretation(), settings, weight, context_);
  const Decay fading = decay(settings);
  if (!fading) return kept;
  const std::span<const Time> times = all_.times();
  for_each_row(kept, context_, [&](Index user) {
    Offset source = all.offsets[user];
    for (Offset at = kept.offsets[user]; at < kept.offsets[user + 1]; ++at, ++source) {
      while (all.indices[source] != kept.indices[at]) ++source;
      kept.values[at] *= fading.weight_at(times[source]);
    }
  });
  return kept;
}

double TrainingData::mean_decay(const Settings& settings) const {
  const Decay fading = decay(settings);
  if (!fading) return 1;
  const std::span<const Time> times = all_.times();
  const auto own = parallel_sum<double>(context_, times.size(), 1 << 16, [&](Block block) {
    double sum = 0;
    for (const Time time : times.subspan(block.begin, block.size())) sum += fading.weight_at(time);
    return sum;
  });
  return total_sum(own, context_) / all_counts().shape.entries;
}

SparseMatrix positive_entries(SparseView matrix, const Interpretation& meaning,
                              const Settings& settings, CountWeight weight,
                              const Context& context) {
  SparseMatrix kept = learns_from_all(meaning, settings)
                          ? copy_of(matrix, context)
                          : filter_entries(matrix, context, not_disliked(matrix, meaning));
  const float of_one = weight(1);
  for_each_entry(kept, context, [&](Index /*user*/, Offset at) {
    float& value = kept.values[at];
    value = meaning.is_explicit() || !is_rated(value) ? of_one : weight(value);
  });
  return kept;
}

}  // namespace sparserec
