#include "recommend/scorers/time_biases.hpp"

#include <string>
#include <utility>

#include "linalg/csr.hpp"

namespace sparserec {
namespace {

constexpr const char* means_name = "user.dated.usual";

std::string array_name(Time length) { return "user.dated." + std::to_string(length); }

/// 0 in a period in which the user rated nothing.
float bias_at(SparseRow periods, Time length, Time time) {
  const std::optional<std::size_t> found = find_entry(periods, time / length);
  return found ? periods.values[*found] : 0;
}

}  // namespace

std::vector<float> mean_time_biases(std::span<const PeriodBiases> levels, const Ratings& rated) {
  const SparseView ratings = rated.matrix();
  std::vector<float> means(ratings.rows);
  for (const auto& [length, biases] : levels) {
    for (Index user = 0; user < ratings.rows; ++user) {
      const auto count = static_cast<float>(ratings.row_size(user));
      for (const Time time : rated.times().subspan(ratings.offsets[user], ratings.row_size(user))) {
        means[user] += bias_at(biases.row(user), length, time) / count;
      }
    }
  }
  return means;
}

void TimeBiases::store(std::vector<PeriodBiases> levels, const Ratings& rated, Arrays& arrays) {
  if (levels.empty()) return;
  arrays.put(means_name, mean_time_biases(levels, rated));
  for (PeriodBiases& level : levels) arrays.put(array_name(level.length), std::move(level.biases));
}

TimeBiases::TimeBiases(const StoredModel& model) {
  if (!model.arrays.contains(means_name)) return;
  means_ = model.values(Per::user, means_name);
  for (const Time length : bias_periods) {
    if (!model.arrays.contains(array_name(length))) continue;
    levels_.emplace_back(length, model.arrays.sparse(array_name(length), model.catalogue.users,
                                                     period_count(length)));
  }
}

void TimeBiases::add(const Query& query, std::span<const Index> items,
                     std::span<float> ratings) const {
  if (!query.user || means_.empty()) return;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::optional<Time> time = query.timestamps.find(items[i]);
    if (!time) continue;
    ratings[i] -= means_[*query.user];
    for (const auto& [length, biases] : levels_) {
      ratings[i] += bias_at(biases.row(*query.user), length, *time);
    }
  }
}

}  // namespace sparserec
