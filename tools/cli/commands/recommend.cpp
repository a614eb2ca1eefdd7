#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "command.hpp"
#include "filters.hpp"
#include "sparserec/error.hpp"
#include "sparserec/models.hpp"
#include "sparserec/workbench/requests.hpp"

namespace sparserec::cli {
namespace {

/// Streams lists of recommendations, with titles where the model has them.
class ListPrinter {
 public:
  ListPrinter(const Model& model, Format format, bool has_many_users, bool explains)
      : model_(model),
        format_(format),
        has_many_users_(has_many_users),
        explains_(explains),
        has_labels_(describe_model(model.spec()).explains == Explains::in_words) {}

  /// A history has no user.
  void add(std::optional<std::string_view> user, const Recommendations& list) {
    for (const Recommendation& pick : list) {
      List row;
      if (has_user()) row.emplace_back(user);
      row.insert(row.end(), {pick.item, pick.score, pick.fallback});
      if (has_titles()) row.emplace_back(pick.title);
      if (explains_ && format_ == Format::csv) {
        add_csv_reasons(row, pick);
      } else if (explains_ && format_ == Format::table) {
        add_table_reasons(std::move(row), pick,
                          list.falls_back_on_trending ? "(trending)" : "(popular)");
      } else {
        if (explains_) row.push_back(pick.reasons ? as_json(*pick.reasons) : Value());
        rows().add(std::move(row));
      }
    }
  }

  void finish() { rows().finish(); }

 private:
  bool has_titles() const { return !model_.titles().empty(); }
  bool has_user() const { return has_many_users_ || format_ != Format::table; }

  RowPrinter& rows() {
    if (rows_) return *rows_;
    std::vector<Column> columns{{"item"}, {"score"}, {"fallback"}};
    if (has_user()) columns.insert(columns.begin(), {"user"});
    if (has_titles()) columns.push_back({"title"});
    if (explains_ && format_ == Format::json) {
      columns.push_back({"explanation"});
    } else if (explains_) {
      const bool shows_labels = has_labels_ && format_ == Format::table;
      columns.insert(columns.end(), {{"contribution"}, {shows_labels ? "reason" : "because"}});
      if (has_titles() && format_ == Format::csv) columns.push_back({"because_title"});
      if (has_labels_ && format_ == Format::csv) columns.push_back({"label"});
    }
    return rows_.emplace(format_, std::move(columns));
  }

  Value as_json(const Reasons& reasons) const {
    List terms;
    for (const auto& [item, contribution, label] : reasons.terms) {
      Record term{{"item", item.empty() ? Value() : item}, {"contribution", contribution}};
      if (has_titles()) term.emplace_back("title", item.empty() ? Value() : model_.title(item));
      if (has_labels_) term.emplace_back("label", label);
      terms.emplace_back(std::move(term));
    }
    return Record{{"base", reasons.base}, {"terms", std::move(terms)}};
  }

  // A row for each term. The base has no item; so has the one row of a pick with no reasons.
  void add_csv_reasons(const List& row, const Recommendation& pick) {
    const auto add_term = [&](const Value& contribution, const Reasons::Term& term) {
      List cells{contribution, term.item.empty() ? Value() : term.item};
      if (has_titles()) cells.push_back(term.item.empty() ? Value() : model_.title(term.item));
      if (has_labels_) cells.emplace_back(term.label);
      rows().add(joined(row, cells));
    };
    if (!pick.reasons) return add_term({}, {});
    for (const Reasons::Term& term : pick.reasons->terms) add_term(term.contribution, term);
    if (pick.reasons->base != 0 || pick.reasons->terms.empty()) add_term(pick.reasons->base, {});
  }

  // The largest terms, the sum of the others, and the base.
  void add_table_reasons(List row, const Recommendation& pick, const char* filler) {
    const auto add_term = [&](const Value& contribution, const std::string& cause) {
      rows().add(joined(row, {contribution, cause}));
      std::ranges::fill(row, "");
    };
    if (!pick.reasons) return add_term({}, pick.fallback ? filler : "");
    const std::vector<Reasons::Term>& terms = pick.reasons->terms;
    const std::size_t shown = terms.size() <= 4 ? terms.size() : 3;
    double others = 0;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (i < shown) {
        const std::string title = has_labels_ ? terms[i].label : model_.title(terms[i].item);
        add_term(terms[i].contribution, title.empty() ? terms[i].item : title);
      } else {
        others += terms[i].contribution;
      }
    }
    if (shown < terms.size()) add_term(others, fmt::format("({} others)", terms.size() - shown));
    if (pick.reasons->base != 0 || terms.empty()) add_term(pick.reasons->base, "(for anyone)");
  }

  const Model& model_;
  Format format_;
  bool has_many_users_;
  bool explains_;
  bool has_labels_;
  std::optional<RowPrinter> rows_;  // Made late, so that a refusal comes before any output.
};

std::vector<std::string> named_users(const Call& call, const Model& model) {
  if (call.has("users")) {
    return read_users(call.required("users"), model, call.text("encoding").value_or(""),
                      call.context());
  }
  std::vector<std::string> users;
  if (call.has("all")) {
    for (Index user = 0; user < model.users().size(); ++user)
      users.emplace_back(model.users()[user]);
  }
  for (const std::string& user : call.texts("user")) {
    if (std::ranges::count(users, user) == 0) users.push_back(user);
    try {
      check_user_spelling(model, user);
    } catch (const Error& error) {
      call.notice(error.message());
    }
  }
  return users;
}

/// Each once, with their rows of --history; or with that alone, its users as new ones.
std::vector<UserEvents> audience(const Call& call, const Model& model, bool names_users) {
  std::vector<UserEvents> users;
  for (std::string& user : named_users(call, model)) users.push_back({std::move(user)});
  if (!call.has("history")) return users;
  HistoriesFile file = read_histories(call.required("history"), model,
                                      call.text("encoding").value_or(""), call.context());
  report_unknown_items(file.unknown, call.context());
  if (!names_users) return as_new_users(std::move(file.users), model, call.context());
  add_recent_events(users, std::move(file.users), call.has("all"), model, call.context());
  return users;
}

ListOptions list_options(const Call& call, const Model& model, std::span<const UserEvents> users) {
  std::unordered_set<std::string_view> names;
  for (const UserEvents& one : users) names.insert(one.user);
  Filters filters = read_filters(call, model, names);
  return {.count = call.count("count").value_or(10),
          .keep_seen = call.has("keep-seen"),
          .explain = call.has("explain"),
          .only_for = std::move(filters.only_for),
          .exclude_for = std::move(filters.exclude_for),
          .filter = std::move(filters.for_all)};
}

void run_recommend(const Call& call) {
  const std::optional<std::string> whom = call.at_most_one_of({"user", "users", "all"});
  if (!whom) call.exactly_one_of({"user", "users", "history", "all"});
  require_one_standard_input(call, {"users", "history", "only", "exclude"});
  const Model model = Model::load(call.arguments()[0], call.context());
  if (whom == "all" && model.users().size() == 0) {
    throw Error(ErrorCode::unsupported, "this model was saved without its users. Give --history");
  }
  const bool is_everyone = whom == "all" && !call.has("history");
  const auto users =
      is_everyone ? std::vector<UserEvents>() : audience(call, model, whom.has_value());
  if (!is_everyone && users.empty()) call.notice("the file names no user, so there are no lists");
  const ListOptions options = list_options(call, model, users);

  const bool is_one_history = !whom && users.size() == 1;
  ListPrinter printer(model, call.format(), users.size() != 1 || whom == "users", options.explain);
  ListNotices notices;
  const auto take = [&](std::string_view user, const Recommendations& list) {
    if (options.explain) require_reasons(list);
    printer.add(is_one_history ? std::nullopt : std::optional(user), list);
    notices.add(list);
  };
  if (is_everyone) {
    model.recommend_all(take, options, call.context());
  } else {
    model.recommend_each(users, take, options, call.context());
  }
  printer.finish();
  notices.give(call.context());
}

}  // namespace

Command recommend_command() {
  return {
      .name = "recommend",
      .arguments = {"MODEL"},
      .summary = "List the best items for some users, for new histories, or for everyone.",
      .details =
          "A history has an id or a title on each line, then perhaps a comma and a rating. With no "
          "rating the item is liked. A table whose header names the item will do too, and may name "
          "many users; - is standard input. Popular items, flagged as fallbacks, fill what the "
          "model leaves.",
      .groups =
          {{"For whom",
            {{"user", "ID", "a user of the training data", true},
             {"users", "FILE", "such users, one on each line or in a table"},
             {"all", "", "every user of the training data"},
             {"history", "FILE",
              "new users, with no retraining; or with one of the above, their latest events"}}},
           {"The lists",
            {{"count", "N", "items in a list (default: 10)"},
             {"keep-seen", "", "list the items of the history too"},
             {"explain", "", "show what each item of the history adds to a score"},
             {"encoding", "NAME", "of the files, such as windows-1252 (default: utf-8)"}}},
           filter_options()},
      .examples = {"sparserec recommend films.srec --user 42 --explain",
                   "echo 'The Matrix, 5' | sparserec recommend films.srec --history -",
                   "sparserec recommend films.srec --user 42 --max-per genres=3",
                   "sparserec recommend films.srec --all --exclude sold-out.txt --format csv"},
      .run = run_recommend};
}

}  // namespace sparserec::cli
