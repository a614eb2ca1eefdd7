// The calls of a Model that take and fill arrays.
#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "recommend/batch.hpp"
#include "recommend/nearest.hpp"
#include "sparserec/model.hpp"

namespace sparserec {
namespace {

void require_below(std::span<const Index> indices, Index bound, std::string_view what) {
  for (const Index index : indices) {
    if (index < bound || index == no_index) continue;
    fail(ErrorCode::invalid_argument, "the index {} is out of range: there are {} {}", index, bound,
         what);
  }
}

/// An array that is left empty is not wanted.
void require_size(std::size_t size, double needed, std::string_view what) {
  if (size != 0 && size != needed)
    fail(ErrorCode::invalid_argument, "this batch needs {} {}; got {}", needed, what, size);
}

/// The queries of a batch, checked.
class QuerySource {
 public:
  QuerySource(const FittedModel& model, const Queries& queries)
      : model_(model),
        histories_(queries.histories),
        users_(queries.users),
        known_users_(queries.known_users) {
    require_size(known_users_.size(), histories_ ? histories_->entries.rows : 0, "known users");
    require_below(known_users_, model.users().size(), "users");
    if (!histories_) {
      require_below(users_, model.users().size(), "users");
      return;
    }
    const auto& [rows, columns, offsets, items, values] = histories_->entries;
    if (offsets.size() != rows + Offset{1} || !std::ranges::is_sorted(offsets) ||
        offsets.back() != items.size()) {
      fail(ErrorCode::invalid_argument,
           "{} histories need {} offsets, which rise to their {} events", rows, rows + Offset{1},
           items.size());
    }
    require_size(values.size(), items.size(), "values");
    require_size(histories_->times.size(), items.size(), "times");
    require_below(items, model.items().size(), "items");
    require_below(users_, rows, "histories");
    if (!users_.empty()) return;
    every_row_ = consecutive(rows);
    users_ = every_row_;
  }

  std::span<const Index> users() const { return users_; }

  Query operator()(std::size_t user, QueryStorage& storage) const {
    if (!histories_ || user == no_index) return model_.query(user, storage);
    const auto& [entries, times, owner] = *histories_;
    for (Offset at = entries.offsets[user]; at < entries.offsets[user + 1]; ++at) {
      const Index item = entries.indices[at];
      if (item == no_index) continue;
      storage.add(item, model_.history_value(model_.items()[item], element(entries.values, at)),
                  element(times, at));
    }
    return model_.query_with_added(element(known_users_, user).value_or(no_index), storage);
  }

 private:
  template <class T>
  static std::optional<T> element(std::span<const T> array, Offset at) {
    return array.empty() ? std::nullopt : std::optional(array[at]);
  }

  const FittedModel& model_;
  const std::optional<Events>& histories_;
  std::span<const Index> users_;
  std::span<const Index> known_users_;
  std::vector<Index> every_row_;
};

/// The caller's arrays, checked: `width` places for each query.
class ResultWriter {
 public:
  ResultWriter(const Results& results, std::size_t queries, std::size_t width)
      : results_(results), width_(width) {
    const double places = static_cast<double>(queries) * width;
    require_size(results.indices.size(), places, "places for indices");
    require_size(results.scores.size(), places, "places for scores");
    require_size(results.fallbacks.size(), places, "places for fallbacks");
    if (places > 0 && results.indices.empty() && results.scores.empty() &&
        results.fallbacks.empty()) {
      fail(ErrorCode::invalid_argument, "this batch needs arrays of {} places for its results",
           places);
    }
  }

  void write(std::size_t query, std::span<const Ranked> list) const {
    for (std::size_t i = 0, at = query * width_; i < width_; ++i, ++at) {
      const auto [index, score, fallback] =
          i < list.size() ? list[i] : Ranked{no_index, no_estimate};
      if (!results_.indices.empty()) results_.indices[at] = index;
      if (!results_.scores.empty()) results_.scores[at] = score;
      if (!results_.fallbacks.empty()) results_.fallbacks[at] = fallback ? 1 : 0;
    }
  }

 private:
  Results results_;
  std::size_t width_;
};

void estimate_into(const Results& results, const FittedModel& model, Estimator estimator,
                   const Queries& queries, std::span<const Index> items,
                   std::span<const Time> times, const Context& context) {
  if (queries.size() != items.size()) {
    fail(ErrorCode::invalid_argument, "{} queries need as many items; got {}", queries.size(),
         items.size());
  }
  require_size(times.size(), items.size(), "times");
  require_below(items, model.items().size(), "items");
  const QuerySource source(model, queries);
  const ResultWriter writer(results, items.size(), 1);
  const auto take = [&](std::size_t pair, Prediction answer) {
    writer.write(pair, std::array{Ranked{items[pair], answer.score, answer.fallback}});
  };
  const auto time_of = [&](std::size_t pair) {
    return times.empty() ? std::nullopt : std::optional(times[pair]);
  };
  estimate_pairs(model, estimator, {source.users(), items, time_of}, source, take, context);
}

}  // namespace

void Model::recommend_into(const Results& results, const Queries& queries,
                           const BatchOptions& options, const Context& context) const {
  if (options.only) require_below(*options.only, items().size(), "items");
  require_below(options.exclude, items().size(), "items");
  const QuerySource source(*fitted_, queries);
  const ResultWriter writer(results, queries.size(), options.count);
  const auto make = [&](std::size_t q, QueryStorage& storage) {
    return source(source.users()[q], storage);
  };
  const auto take = [&](std::size_t q, const ListRequest&, std::span<const Ranked> list) {
    writer.write(q, list);
  };
  Lister(*fitted_, options).list(queries.size(), make, take, context);
}

void Model::predict_into(const Results& results, const Queries& queries,
                         std::span<const Index> items, std::span<const Time> times,
                         const Context& context) const {
  require_ratings(fitted_->recipe(), interpretation());
  estimate_into(results, *fitted_, &FittedModel::predict, queries, items, times, context);
}

void Model::score_into(const Results& results, const Queries& queries, std::span<const Index> items,
                       const Context& context) const {
  estimate_into(results, *fitted_, &FittedModel::score, queries, items, {}, context);
}

void Model::similar_items_into(const Results& results, std::span<const Index> items,
                               const SimilarOptions& options, const Context& context) const {
  require_below(items, fitted_->items().size(), "items");
  const ResultWriter writer(results, items.size(), options.count);
  const auto take = [&](std::size_t q, std::span<const Ranked> list) { writer.write(q, list); };
  nearest_items(*fitted_, items, options, take, context);
}

void Model::similar_users_into(const Results& results, std::span<const Index> users,
                               std::size_t count, const Context& context) const {
  require_below(users, fitted_->users().size(), "users");
  const ResultWriter writer(results, users.size(), count);
  parallel_each(context, users.size(), 8,
                [&](std::size_t q) { writer.write(q, nearest_users(*fitted_, users[q], count)); });
}

}  // namespace sparserec
