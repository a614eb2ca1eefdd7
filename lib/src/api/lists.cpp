// Lists by id. The calls look the ids up, ask by index, and name the answers.
#include <algorithm>
#include <cmath>
#include <utility>

#include "api/lookup.hpp"
#include "base/fail.hpp"
#include "base/loops.hpp"
#include "data/lookalikes.hpp"
#include "recommend/batch.hpp"

namespace sparserec {
namespace {

/// Whom one list is for.
struct Asker {
  std::optional<std::string_view> name;
  Index user = no_index;  ///< Whose stored events count.
  const History* events = nullptr;
};

Asker asker_of(const UserEvents& one, const Ids& users) {
  if (one.is_new_user && one.user.empty()) return {.events = &one.events};
  if (one.is_new_user) return {one.user, no_index, &one.events};
  return {one.user, index_of(users, one.user), one.events.empty() ? nullptr : &one.events};
}

/// Lists under ids, with what is worth knowing about them.
class NamedLister {
 public:
  NamedLister(const FittedModel& model, const ListOptions& options)
      : model_(model),
        options_(options),
        lister_(model, {options.count, allowed_indices(model.items(), options.only),
                        filter_indices(model.items(), options.exclude), options.keep_seen,
                        options.filter}) {}

  std::vector<Recommendations> lists(std::span<const Asker> askers, const Context& context) const {
    std::vector<ItemLists> own;
    if (options_.only_for || !options_.exclude_for.empty())
      own = mapped(askers, [&](const Asker& asker) { return lists_of(asker.name); });
    std::vector<Recommendations> all(askers.size());
    const auto make = [&](std::size_t q, QueryStorage& storage) {
      const auto& [name, user, events] = askers[q];
      if (events != nullptr) return query_of(model_, user, *events, storage, all[q].unknown_items);
      if (user == no_index) all[q].basis = Recommendations::Basis::unknown_user;
      return model_.query(user, storage);
    };
    const auto take = [&](std::size_t q, const ListRequest& request,
                          std::span<const Ranked> ranked) { fill(all[q], request, ranked); };
    lister_.list(all.size(), make, take, context, own);
    return all;
  }

  Recommendations list(const Asker& asker) const {
    return std::move(lists({&asker, 1}, calling_thread).front());
  }

  void stream(Index count, FunctionRef<Asker(Index)> asker,
              FunctionRef<void(std::string_view, Recommendations)> take,
              const Context& context) const {
    const auto answer = [&](std::span<const Index> numbers, const Context& listing) {
      const std::vector<Asker> askers = mapped(numbers, asker);
      std::vector<Recommendations> some = lists(askers, listing);
      for (std::size_t i = 0; i < some.size(); ++i)
        take(askers[i].name.value_or(""), std::move(some[i]));
    };
    in_windows(model_, count, options_.count, "recommending", context, answer);
  }

 private:
  ItemLists lists_of(std::optional<std::string_view> name) const {
    if (!name) {
      fail(ErrorCode::invalid_argument,
           "a history names no user, so lists of items for each user cannot apply. Give the items "
           "alone");
    }
    const std::string_view user = *name;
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

  void fill(Recommendations& list, const ListRequest& request,
            std::span<const Ranked> ranked) const {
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
  Lister lister_;
};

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

ItemFilter Model::compile(const FilterRules& rules) const {
  return ItemFilter(std::make_shared<const CompiledFilter>(
      fitted_, IndexRules{allowed_indices(items(), rules.only),
                          filter_indices(items(), rules.exclude), rules.where, rules.max_per}));
}

Recommendations Model::recommend(std::string_view user, const ListOptions& options) const {
  return recommend_with(user, {}, options);
}

Recommendations Model::recommend(const History& history, const ListOptions& options) const {
  return NamedLister(*fitted_, options).list({.events = &history});
}

Recommendations Model::recommend_with(std::string_view user, const History& recent,
                                      const ListOptions& options) const {
  return NamedLister(*fitted_, options)
      .list({user, index_of(users(), user), recent.empty() ? nullptr : &recent});
}

std::vector<Recommendations> Model::recommend_batch(std::span<const std::string> users,
                                                    const ListOptions& options,
                                                    const Context& context) const {
  const auto asker = [&](const std::string& user) {
    return Asker{user, index_of(fitted_->users(), user)};
  };
  return NamedLister(*fitted_, options).lists(mapped(users, asker), context);
}

std::vector<Recommendations> Model::recommend_batch(std::span<const History> histories,
                                                    const ListOptions& options,
                                                    const Context& context) const {
  const auto asker = [](const History& history) { return Asker{.events = &history}; };
  return NamedLister(*fitted_, options).lists(mapped(histories, asker), context);
}

std::vector<Recommendations> Model::recommend_batch(std::span<const UserEvents> users,
                                                    const ListOptions& options,
                                                    const Context& context) const {
  const auto asker = [&](const UserEvents& one) { return asker_of(one, fitted_->users()); };
  return NamedLister(*fitted_, options).lists(mapped(users, asker), context);
}

void Model::recommend_each(std::span<const UserEvents> users,
                           const std::function<void(std::string_view, Recommendations)>& take,
                           const ListOptions& options, const Context& context) const {
  const auto asker = [&](Index number) { return asker_of(users[number], fitted_->users()); };
  NamedLister(*fitted_, options).stream(users.size(), asker, take, context);
}

void Model::recommend_all(const std::function<void(std::string_view, Recommendations)>& take,
                          const ListOptions& options, const Context& context) const {
  const auto asker = [&](Index user) { return Asker{users()[user], user}; };
  NamedLister(*fitted_, options).stream(users().size(), asker, take, context);
}

}  // namespace sparserec
