// Asking a model: lists, predictions and neighbours, as columns.
#include <algorithm>

#include "data.hpp"
#include "sparserec/workbench/options.hpp"
#include "sparserec/workbench/requests.hpp"

namespace sparserec::python {
namespace {

using Names = std::vector<std::string>;
using EventTuple = std::tuple<std::string, std::optional<float>, std::optional<Time>>;
using NamedEvents = std::vector<std::pair<std::string, std::vector<EventTuple>>>;

/// Each as a file or a table, or given as it stands.
using GivenHistories = std::variant<const Source*, NamedEvents>;
using GivenItems = std::variant<const Source*, Names, ItemsByUser>;

/// Reads what a request names. It needs no GIL.
class RequestReader {
 public:
  RequestReader(const Model& model, const ColumnRoles& roles, const Context& context)
      : model_(model), roles_(roles), context_(context) {}

  std::vector<UserEvents> histories(const GivenHistories& given) const {
    if (const auto* source = std::get_if<const Source*>(&given)) {
      HistoriesFile file = read_histories((*source)->input(), model_, roles_, context_);
      workbench::report_unknown_items(file.unknown, context_);
      return std::move(file.users);
    }
    std::vector<UserEvents> users;
    Names items;
    for (const auto& [user, events] : std::get<NamedEvents>(given)) {
      History& history = users.emplace_back(user).events;
      for (const auto& [item, rating, time] : events) {
        history.push_back({item, rating, time});
        items.push_back(item);
      }
    }
    report_unknown(items);
    return users;
  }

  ItemsFile items(const GivenItems& given) const {
    if (const auto* by_user = std::get_if<ItemsByUser>(&given)) return {.by_user = *by_user};
    if (const auto* names = std::get_if<Names>(&given)) {
      report_unknown(*names);
      return {*names};
    }
    ItemsFile file = read_items(std::get<const Source*>(given)->input(), model_, roles_, context_);
    workbench::report_unknown_items(file.unknown, context_);
    return file;
  }

  Names items_for_all(const GivenItems& given) const {
    ItemsFile file = items(given);
    if (!file.by_user) return std::move(file.items);
    throw Error(ErrorCode::bad_data, "lists for each user cannot apply here. Give the items alone");
  }

 private:
  void report_unknown(const Names& items) const {
    Names lines;
    for (const std::string& item : items) {
      if (!model_.items().find(item)) lines.push_back("no item is called '" + item + "'");
    }
    workbench::report_unknown_items(lines, context_);
  }

  const Model& model_;
  const ColumnRoles& roles_;
  const Context& context_;
};

ItemFilter compile(const Model& model, const Call& call, const ColumnRoles& roles,
                   const std::optional<GivenItems>& only, const std::optional<GivenItems>& exclude,
                   const Names& where, const Names& max_per) {
  return call.run([&](const Context& context) {
    const RequestReader reader(model, roles, context);
    FilterRules rules{.where = where, .max_per = max_per};
    if (only) rules.only = reader.items_for_all(*only);
    if (exclude) rules.exclude = reader.items_for_all(*exclude);
    return model.compile(rules);
  });
}

/// A row for each item of each list. With reasons, a row for each term of its score.
class ListColumns {
 public:
  ListColumns(const Ids& owners, const Ids& listed)
      : owners_(owners), listed_(listed), causes_(listed) {}

  void add(std::string_view owner, const Recommendations& list, bool explains) {
    const std::size_t before = ranks_.size();
    for (std::size_t place = 0; place < list.size(); ++place) {
      const Recommendation& pick = list[place];
      const auto add_term = [&](const Reasons::Term& term) {
        add_row(pick.item, place, pick.score, pick.fallback);
        causes_.add(term.item);
        contributions_.push_back(term.contribution);
        labels_.push_back(term.label);
      };
      if (!explains) {
        add_row(pick.item, place, pick.score, pick.fallback);
      } else if (!pick.reasons) {
        add_term({"", pick.score, list.falls_back_on_trending ? "trending" : "popular"});
      } else {
        std::ranges::for_each(pick.reasons->terms, add_term);
        if (pick.reasons->base != 0 || pick.reasons->terms.empty())
          add_term({"", pick.reasons->base, "for anyone"});
      }
    }
    owners_.add(owners_.code(owner), ranks_.size() - before);
  }

  void add(std::string_view owner, const std::vector<Similar>& list) {
    for (std::size_t place = 0; place < list.size(); ++place)
      add_row(list[place].id, place, list[place].score, false);
    owners_.add(owners_.code(owner), list.size());
  }

  nb::dict to_python() && {
    nb::dict columns;
    columns["owner"] = std::move(owners_).to_python();
    columns["listed"] = std::move(listed_).to_python();
    columns["rank"] = to_numpy(std::move(ranks_));
    columns["score"] = to_numpy(std::move(scores_));
    columns["fallback"] = to_numpy(std::move(fallbacks_));
    columns["because"] = std::move(causes_).to_python();
    columns["contribution"] = to_numpy(std::move(contributions_));
    columns["reason"] = labels_;
    return columns;
  }

 private:
  void add_row(std::string_view id, std::size_t place, float score, bool fallback) {
    listed_.add(id);
    ranks_.push_back(place + 1);
    scores_.push_back(score);
    fallbacks_.push_back(fallback ? 1 : 0);
  }

  IdCodes owners_;
  IdCodes listed_;
  IdCodes causes_;
  std::vector<std::int64_t> ranks_;
  std::vector<float> scores_;
  std::vector<std::uint8_t> fallbacks_;
  std::vector<double> contributions_;
  Names labels_;
};

nb::dict recommend(const Model& model, const Call& call, const ColumnRoles& roles,
                   const std::optional<Names>& names, const std::optional<GivenHistories>& history,
                   const std::optional<GivenItems>& only, const std::optional<GivenItems>& exclude,
                   const ItemFilter& filter, std::size_t count, bool keep_seen, bool explain) {
  ListColumns columns(model.users(), model.items());
  call.run([&](const Context& context) {
    const RequestReader reader(model, roles, context);
    ListOptions options{
        .count = count, .keep_seen = keep_seen, .explain = explain, .filter = filter};
    if (only) {
      ItemsFile file = reader.items(*only);
      options.only_for = std::move(file.by_user);
      if (!options.only_for) options.only = std::move(file.items);
    }
    if (exclude) {
      ItemsFile file = reader.items(*exclude);
      if (!file.by_user) options.exclude = std::move(file.items);
      options.exclude_for = std::move(file.by_user).value_or(ItemsByUser());
    }

    std::vector<UserEvents> users;
    if (names) {
      for (const std::string& name : *names) users.push_back({name});
      if (history)
        workbench::add_recent_events(users, reader.histories(*history), false, model, context);
    } else if (history) {
      users = workbench::as_new_users(reader.histories(*history), model, context);
    }
    workbench::ListNotices notices;
    const auto take = [&](std::string_view user, const Recommendations& list) {
      if (explain) workbench::require_reasons(list);
      columns.add(user, list, explain);
      notices.add(list);
    };
    names || history ? model.recommend_each(users, take, options, context)
                     : model.recommend_all(take, options, context);
    notices.give(context);
  });
  return std::move(columns).to_python();
}

/// The indices, scores and flags of each user's `count` places, one user after another.
nb::tuple arrays_of_users(const Model& model, const Call& call, const InputArray<Index>& users,
                          const ItemFilter& filter, std::size_t count, bool keep_seen) {
  std::vector<Index> indices(users.size() * count);
  std::vector<float> scores(indices.size());
  std::vector<std::uint8_t> fallbacks(indices.size());
  call.run([&](const Context& context) {
    model.recommend_into({indices, scores, fallbacks}, {span_of(users)},
                         {.count = count, .keep_seen = keep_seen, .filter = filter}, context);
  });
  return nb::make_tuple(to_numpy(std::move(indices)), to_numpy(std::move(scores)),
                        to_numpy(std::move(fallbacks)));
}

/// Into the caller's arrays. It returns the list's length.
std::size_t fill_list(const Model& model, std::string_view id, const ItemFilter& filter,
                      bool keep_seen, const nb::ndarray<Index, nb::ndim<1>, nb::c_contig>& indices,
                      const nb::ndarray<float, nb::ndim<1>, nb::c_contig>& scores,
                      const nb::ndarray<bool, nb::ndim<1>, nb::c_contig>& fallbacks) {
  const Unlocked unlocked;
  const Index user = model.users().find(id).value_or(no_index);
  const Results results{{indices.data(), indices.size()},
                        {scores.data(), scores.size()},
                        {reinterpret_cast<std::uint8_t*>(fallbacks.data()), fallbacks.size()}};
  model.recommend_into(results, {{&user, 1}},
                       {.count = indices.size(), .keep_seen = keep_seen, .filter = filter},
                       {.threads = 1});
  return std::ranges::find(results.indices, no_index) - results.indices.begin();
}

nb::dict similar_items(const Model& model, const Call& call, const std::optional<Names>& items,
                       const ItemFilter& filter, std::size_t count,
                       std::optional<std::size_t> min_users) {
  ListColumns columns(model.items(), model.items());
  call.run([&](const Context& context) {
    const SimilarOptions options{count, filter, min_users};
    const auto take = [&](std::string_view item, const auto& list) { columns.add(item, list); };
    if (!items) return model.similar_all(take, options, context);
    for (const std::string& name : *items) {
      if (context.cancelled()) throw Error(ErrorCode::cancelled, "cancelled");
      const std::string item = find_item(model.items(), model.titles(), name);
      take(item, model.similar_items(item, options));
    }
  });
  return std::move(columns).to_python();
}

nb::dict similar_users(const Model& model, const Call& call, const Names& users,
                       std::size_t count) {
  ListColumns columns(model.users(), model.users());
  call.run([&](const Context& context) {
    for (const std::string& user : users) {
      if (context.cancelled()) throw Error(ErrorCode::cancelled, "cancelled");
      columns.add(user, model.similar_users(user, count));
    }
  });
  return std::move(columns).to_python();
}

nb::tuple predict(const Model& model, const Call& call, const ColumnRoles& roles,
                  const Source& source) {
  IdCodes users(model.users());
  IdCodes items(model.items());
  std::vector<float> scores;
  std::vector<std::uint8_t> fallbacks;
  call.run([&](const Context& context) {
    const ReadOptions options = workbench::to_read_options(call);
    const std::vector<Pair> pairs = read_pairs(source.input(), model, roles, options, context);
    for (const auto& [score, fallback] : workbench::predict_or_score(model, pairs, context)) {
      users.add(pairs[scores.size()].user);
      items.add(pairs[scores.size()].item);
      scores.push_back(score);
      fallbacks.push_back(fallback ? 1 : 0);
    }
  });
  return nb::make_tuple(std::move(users).to_python(), std::move(items).to_python(),
                        to_numpy(std::move(scores)), to_numpy(std::move(fallbacks)));
}

}  // namespace

void bind_lists(nb::module_& module) {
  const auto any = nb::arg();
  const auto or_none = nb::arg().none();
  nb::class_<ItemFilter>(module, "ItemFilter").def(nb::init<>());
  module.def("compile", compile, any, any, any, or_none, or_none, any, any);
  module.def("recommend", recommend, any, any, any, or_none, or_none, or_none, or_none, any, any,
             any, any);
  module.def("recommend_arrays", arrays_of_users);
  module.def("fill_list", fill_list);
  module.def("similar_items", similar_items, any, any, or_none, any, any, or_none);
  module.def("similar_users", similar_users);
  module.def("predict", predict);
  module.def("find_item", [](const Model& model, std::string_view name) {
    return model.items().find(find_item(model.items(), model.titles(), name));
  });
}

}  // namespace sparserec::python
