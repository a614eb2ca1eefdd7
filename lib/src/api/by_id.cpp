// The calls of a Model that go by id. They look the ids up, ask by index, and name the answers.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/memory.hpp"
#include "data/lookalikes.hpp"
#include "recommend/batch.hpp"
#include "sparserec/model.hpp"

namespace sparserec {
namespace {

const Context calling_thread{.threads = 1};

Index index_of(const Ids& ids, std::string_view id) { return ids.find(id).value_or(no_index); }

std::vector<Index> indices_of(const Ids& ids, std::span<const std::string> names) {
  return mapped(names, [&](const std::string& name) { return index_of(ids, name); });
}

/// For a filter, which must not pass over an id that is merely misspelt.
std::vector<Index> filter_indices(const Ids& items, std::span<const std::string> names) {
  std::vector<Index> indices = indices_of(items, names);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (indices[i] == no_index) refuse_lookalike(items, names[i], "item");
  }
  return indices;
}

Index require_id(const Ids& ids, std::string_view id, std::string_view role) {
  const std::optional<Index> index = ids.find(id);
  if (!index) fail(ErrorCode::bad_data, "the model has no {} '{}'", role, id);
  return *index;
}

Query query_of(const FittedModel& model, const History& history, QueryStorage& storage,
               std::vector<std::string>& unknown_items) {
  for (const auto& [id, rating, time] : history) {
    if (time.has_value() != history.front().time.has_value()) {
      fail(ErrorCode::bad_data, "'{}': either every entry of a history has a time, or none has",
           id);
    }
    const float value = model.history_value(id, rating);
    const Index item = index_of(model.items(), id);
    item != no_index ? storage.add(item, value, time) : unknown_items.push_back(id);
  }
  return storage.make(model.catalogue().interpretation);
}

/// Lists under ids, with what is worth knowing about them.
class NamedLister {
 public:
  NamedLister(const FittedModel& model, const ListOptions& options)
      : model_(model),
        options_(options),
        only_(options.only ? std::optional(filter_indices(model.items(), *options.only))
                           : std::nullopt),
        lister_(model, {options.count, only_, filter_indices(model.items(), options.exclude),
                        options.keep_seen}) {}

  std::vector<Recommendations> lists(std::span<const Index> users,
                                     FunctionRef<std::string_view(std::size_t)> name,
                                     const Context& context) const {
    std::vector<ItemLists> own(has_lists_by_user() ? users.size() : 0);
    for (std::size_t q = 0; q < own.size(); ++q) own[q] = lists_of(name(q));
    std::vector<Recommendations> all(users.size());
    const auto make = [&](std::size_t q, QueryStorage& storage) {
      if (users[q] == no_index) all[q].basis = Recommendations::Basis::unknown_user;
      return model_.query(users[q], storage);
    };
    fill(all, make, context, own);
    return all;
  }

  std::vector<Recommendations> lists(std::span<const History> histories,
                                     const Context& context) const {
    if (has_lists_by_user())
      fail(ErrorCode::invalid_argument,
           "a history names no user, so lists of items for each user cannot apply. Give the items "
           "alone");
    std::vector<Recommendations> all(histories.size());
    const auto make = [&](std::size_t q, QueryStorage& storage) {
      return query_of(model_, histories[q], storage, all[q].unknown_items);
    };
    fill(all, make, context);
    return all;
  }

  std::size_t batch_size() const { return lister_.batch_size(); }

 private:
  bool has_lists_by_user() const { return options_.only_for || !options_.exclude_for.empty(); }

  ItemLists lists_of(std::string_view user) const {
    const auto items_in = [&](const ItemsByUser& lists) {
      const auto found = lists.find(user);
      if (found != lists.end()) return filter_indices(model_.items(), found->second);
      if (lists.empty()) return std::vector<Index>();
      for (const std::string& spelling : spellings_of(user)) {
        if (lists.contains(spelling)) refuse_lookalike(model_.users(), spelling, "user");
      }
      return std::vector<Index>();
    };
    if (!options_.only_for) return {std::nullopt, items_in(options_.exclude_for)};
    return {items_in(*options_.only_for), items_in(options_.exclude_for)};
  }

  void fill(std::span<Recommendations> all, MakeQuery make, const Context& context,
            std::span<const ItemLists> own = {}) const {
    const auto take = [&](std::size_t q, const ListRequest& request,
                          std::span<const Ranked> ranked) {
      Recommendations& list = all[q];
      if (list.basis == Recommendations::Basis::history && !model_.recipe().can_rank(request.query))
        list.basis = Recommendations::Basis::no_evidence;
      list.falls_back_on_trending = !model_.scorer().fallback_scores().empty();
      list.shortfall = shortfall(request.filter, ranked.size());
      list.picks.reserve(ranked.size());
      for (const auto& [item, score, fallback] : ranked) {
        list.picks.push_back(
            {std::string(model_.items()[item]), score, fallback, std::string(model_.title(item))});
        if (options_.explain && !fallback) list.picks.back().reasons = reasons(request.query, item);
      }
    };
    lister_.list(all.size(), make, take, context, own);
  }

  Recommendations::Shortfall shortfall(const Filter& filter, std::size_t listed) const {
    using enum Recommendations::Shortfall;
    if (listed == options_.count) return none;
    const std::size_t others = model_.items().size() - listed;
    if (others == 0) return catalogue;
    return others == filter.seen.size() ? seen : filters;
  }

  std::optional<Reasons> reasons(const Query& query, Index item) const {
    std::optional<Explanation> explanation = model_.scorer().explain(query, item);
    if (!explanation) return std::nullopt;
    std::vector<Explanation::Term>& terms = explanation->terms;
    std::erase_if(terms,
                  [](const Explanation::Term& term) { return !(std::abs(term.contribution) > 0); });
    std::ranges::stable_sort(terms, {}, [](const Explanation::Term& term) {
      return std::pair(-term.contribution, term.item);
    });
    const bool is_in_words = model_.recipe().definition().explains == Explains::in_words;
    Reasons named{explanation->base};
    for (auto& [cause, contribution, label] : terms) {
      const std::string_view id = cause == no_index ? "" : model_.items()[cause];
      if (is_in_words && label.empty())
        label =
            fmt::format("because of {}", model_.title(cause).empty() ? id : model_.title(cause));
      named.terms.push_back({std::string(id), contribution, std::move(label)});
    }
    return named;
  }

  const FittedModel& model_;
  const ListOptions& options_;
  std::optional<std::vector<Index>> only_;
  Lister lister_;
};

Prediction estimate(const FittedModel& model, Estimator estimator, std::string_view user,
                    std::string_view item, std::optional<Time> time = {}) {
  QueryStorage storage;
  Query query = model.query(index_of(model.users(), user), storage);
  const Index asked = index_of(model.items(), item);
  if (time) query.timestamps = {{&asked, 1}, {&*time, 1}};
  return (model.*estimator)(query, {&asked, 1}).front();
}

std::vector<Prediction> estimate(const FittedModel& model, Estimator estimator,
                                 const History& history, std::span<const std::string> items) {
  QueryStorage storage;
  std::vector<std::string> passed_over;
  return (model.*estimator)(query_of(model, history, storage, passed_over),
                            indices_of(model.items(), items));
}

std::vector<Prediction> estimate(const FittedModel& model, Estimator estimator,
                                 std::span<const Pair> pairs, const Context& context) {
  std::vector<Index> users(pairs.size());
  std::vector<Index> items(pairs.size());
  parallel_each(context, pairs.size(), 4096, [&](std::size_t p) {
    users[p] = find_as_written(model.users(), pairs[p].user).value_or(no_index);
    items[p] = find_as_written(model.items(), pairs[p].item).value_or(no_index);
  });
  std::vector<Prediction> predictions(pairs.size());
  const auto make = [&](std::size_t user, QueryStorage& storage) {
    return model.query(user, storage);
  };
  const auto take = [&](std::size_t pair, Prediction answer) { predictions[pair] = answer; };
  const auto time_of = [&](std::size_t pair) { return pairs[pair].time; };
  const double per_pair = sizeof(Pair) + 2 * sizeof(Index) + sizeof(Prediction);
  estimate_pairs(model, estimator, {users, items, time_of}, make, take,
                 holding(context, per_pair * pairs.size()));
  return predictions;
}

std::vector<Similar> named(std::span<const Ranked> nearest, const Ids& ids, const Texts& titles) {
  std::vector<Similar> similar;
  for (const auto& [index, score, fallback] : nearest) {
    similar.push_back(
        {std::string(ids[index]), score, std::string(titles.empty() ? "" : titles[index])});
  }
  return similar;
}

}  // namespace

History Model::history(std::string_view user) const {
  const EventRow events = fitted_->catalogue().events.row(require_id(users(), user, "user"));
  History history;
  for (const std::size_t place : events.oldest_first()) {
    history.push_back({std::string(items()[events.items[place]]), events.values[place]});
    if (!events.times.empty()) history.back().time = events.times[place];
  }
  return history;
}

Recommendations Model::recommend(std::string_view user, const ListOptions& options) const {
  const Index known = index_of(users(), user);
  return std::move(NamedLister(*fitted_, options)
                       .lists(
                           {&known, 1}, [&](std::size_t) { return user; }, calling_thread)
                       .front());
}

Recommendations Model::recommend(const History& history, const ListOptions& options) const {
  return std::move(recommend_batch({&history, 1}, options, calling_thread).front());
}

std::vector<Recommendations> Model::recommend_batch(std::span<const std::string> users,
                                                    const ListOptions& options,
                                                    const Context& context) const {
  return NamedLister(*fitted_, options)
      .lists(
          indices_of(fitted_->users(), users),
          [&](std::size_t q) -> std::string_view { return users[q]; }, context);
}

std::vector<Recommendations> Model::recommend_batch(std::span<const History> histories,
                                                    const ListOptions& options,
                                                    const Context& context) const {
  return NamedLister(*fitted_, options).lists(histories, context);
}

void Model::recommend_all(const std::function<void(std::string_view, Recommendations)>& take,
                          const ListOptions& options, const Context& context) const {
  const NamedLister lister(*fitted_, options);
  const std::size_t everyone = users().size();
  // Many batches for each thread even out their work, unless the lists are long.
  const std::size_t picks =
      lister.batch_size() * std::min<std::size_t>(options.count, items().size());
  const std::size_t batches =
      std::clamp<std::size_t>((1 << 14) / (picks + 1), 1, 16) * worker_count(context);
  const std::size_t window = batches * lister.batch_size();
  const Context listing = holding(context, 1.5 * sizeof(Recommendation) * picks * batches);
  for (std::size_t first = 0; first < everyone; first += window) {
    checkpoint(context, {"recommending", first, everyone});
    const std::vector<Index> some = consecutive<Index>(std::min(window, everyone - first), first);
    auto lists = lister.lists(some, [&](std::size_t q) { return users()[some[q]]; }, listing);
    for (std::size_t i = 0; i < lists.size(); ++i) take(users()[some[i]], std::move(lists[i]));
  }
}

Prediction Model::predict(std::string_view user, std::string_view item,
                          std::optional<Time> time) const {
  return estimate(*fitted_, &FittedModel::predict, user, item, time);
}

std::vector<Prediction> Model::predict(const History& history,
                                       std::span<const std::string> items) const {
  return estimate(*fitted_, &FittedModel::predict, history, items);
}

std::vector<Prediction> Model::predict(std::span<const Pair> pairs, const Context& context) const {
  require_ratings(fitted_->recipe(), interpretation());
  return estimate(*fitted_, &FittedModel::predict, pairs, context);
}

Prediction Model::score(std::string_view user, std::string_view item) const {
  return estimate(*fitted_, &FittedModel::score, user, item);
}

std::vector<Prediction> Model::score(const History& history,
                                     std::span<const std::string> items) const {
  return estimate(*fitted_, &FittedModel::score, history, items);
}

std::vector<Prediction> Model::score(std::span<const Pair> pairs, const Context& context) const {
  return estimate(*fitted_, &FittedModel::score, pairs, context);
}

std::vector<Similar> Model::similar_items(std::string_view item, std::size_t count) const {
  return named(nearest_items(*fitted_, require_id(items(), item, "item"), count), items(),
               titles());
}

std::vector<Similar> Model::similar_users(std::string_view user, std::size_t count) const {
  return named(nearest_users(*fitted_, require_id(users(), user, "user"), count), users(), {});
}

}  // namespace sparserec
