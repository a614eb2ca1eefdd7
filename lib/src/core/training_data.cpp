#include "core/training_data.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/cluster.hpp"
#include "linalg/csr.hpp"

namespace sparserec {

Shape shape_of(SparseView matrix) { return shape_of(matrix, {.threads = 1}); }

Shape shape_of(SparseView matrix, const Context& context) {
  double users = 0;
  for (Index user = 0; user < matrix.rows; ++user) users += matrix.row_size(user) > 0;
  Shape shape{.users = over_processes(context, users)};
  for (const Index size : over_processes(context, column_sizes(matrix, context))) {
    shape.items += size > 0;
    shape.entries += size;
  }
  return shape;
}

TrainingData::TrainingData(Ratings ratings, Uses uses, Context context, SvdMemo* svd_memo)
    : all_(std::move(ratings)),
      rated_(all_.rated(context)),
      uses_(uses),
      context_(std::move(context)),
      svd_memo_(svd_memo),
      shape_(shape_of(rated_.matrix(), context_)) {}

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
  squares = over_processes(context_, squares);
  return squares > 0 ? std::sqrt(squares / shape_.entries) : 1;
}

const Biases& TrainingData::biases() const {
  if (!biases_) biases_ = fit_biases(rated_.matrix(), {}, context_);
  return *biases_;
}

SparseMatrix TrainingData::positives(const Settings& settings) const {
  return positive_entries(all_.matrix(), interpretation(), settings, context_);
}

SparseMatrix positive_entries(SparseView matrix, const Interpretation& meaning,
                              const Settings& settings, const Context& context) {
  const bool keeps_disliked = settings.text("learn") == "all";
  SparseMatrix kept = filter_entries(matrix, context, [&](Offset at) {
    return keeps_disliked || !meaning.is_disliked(matrix.values[at]);
  });
  for_each_entry(kept, context, [&](Index /*user*/, Offset at) {
    if (meaning.is_explicit() || !is_rated(kept.values[at])) kept.values[at] = 1;
  });
  return kept;
}

Parameter learn_parameter(const char* preset) {
  return {.name = "learn",
          .domain = one_of({"liked", "all"}),
          .preset = preset,
          .help = "on explicit data, learn from all but the disliked entries, or from all"};
}

}  // namespace sparserec
