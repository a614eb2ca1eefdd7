#include "recommend/training_data.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/all_reduce.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// The test of a position for TrainingData::positives.
auto is_positive(SparseView matrix, const Interpretation& meaning, const Settings& settings) {
  const bool keeps_all = settings.text("learn") == "all" || !meaning.is_explicit();
  const float least = keeps_all ? -std::numeric_limits<float>::infinity() : meaning.liked;
  return [values = matrix.values, least](Offset at) { return !(values[at] < least); };
}

}  // namespace

TrainingData::TrainingData(Ratings ratings, Uses uses, Context context, SvdMemo* svd_memo)
    : all_(std::move(ratings)),
      rated_(all_.rated(context)),
      uses_(uses),
      context_(std::move(context)),
      svd_memo_(svd_memo),
      shape_(count_entries(rated_.matrix(), context_).shape) {}

double TrainingData::deviation() const {
  const std::span<const float> values = rated_.matrix().values;
  const double mean = mean_rating(rated_.matrix(), context_);
  auto squares = parallel_sum<double>(context_, values.size(), 1 << 16, [&](Block block) {
    double sum = 0;
    for (const float value : values.subspan(block.begin, block.size())) {
      sum += (value - mean) * (value - mean);
    }
    return sum;
  });
  squares = sum_over_ranks(context_, squares);
  return squares > 0 ? std::sqrt(squares / shape_.entries) : 1;
}

const Biases& TrainingData::biases() const {
  if (!biases_) biases_ = fit_biases(rated_.matrix(), {}, context_);
  return *biases_;
}

SparseMatrix TrainingData::positives(const Settings& settings) const {
  return positive_entries(all_.matrix(), interpretation(), settings, context_);
}

Shape TrainingData::positive_shape(const Settings& settings) const {
  return count_entries(all_.matrix(), context_,
                       is_positive(all_.matrix(), interpretation(), settings))
      .shape;
}

SparseMatrix positive_entries(SparseView matrix, const Interpretation& meaning,
                              const Settings& settings, const Context& context) {
  SparseMatrix kept = filter_entries(matrix, context, is_positive(matrix, meaning, settings));
  for_each_entry(kept, context, [&](Index /*user*/, Offset at) {
    if (meaning.is_explicit() || !is_rated(kept.values[at])) kept.values[at] = 1;
  });
  return kept;
}

Parameter learn_parameter(const char* default_value) {
  return {.name = "learn",
          .domain = one_of({"liked", "all"}),
          .default_value = default_value,
          .help = "on explicit data, learn from all but the disliked entries, or from all"};
}

}  // namespace sparserec
