#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "command.hpp"
#include "sparserec/error.hpp"
#include "sparserec/models.hpp"
#include "sparserec/requests.hpp"
#include "sparserec/workbench/describe.hpp"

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

void report_unknown(const Call& call, const std::vector<std::string>& lines) {
  constexpr std::size_t most_shown = 10;
  for (std::size_t i = 0; i < std::min(lines.size(), most_shown); ++i) call.notice(lines[i]);
  if (!lines.empty()) call.notice(fmt::format("unknown items passed over: {}", lines.size()));
}

ItemsFile items_in(const Call& call, const std::string& option, const Model& model) {
  ItemsFile file =
      read_items(call.required(option), model, call.text("encoding").value_or(""), call.context());
  report_unknown(call, file.unknown);
  if (file.by_user && file.by_user->size() == 1 && call.has("history")) file.by_user.reset();
  const auto is_known = [&](const auto& entry) {
    return model.users().find(entry.first) || entry.first == call.text("user");
  };
  if (!file.by_user || call.has("history")) return file;
  const std::size_t known = std::ranges::count_if(*file.by_user, is_known);
  if (known == 0) {
    throw Error(ErrorCode::bad_data,
                fmt::format("{} names no user that the model has: the first is '{}'",
                            call.required(option), file.by_user->begin()->first));
  }
  if (known < file.by_user->size()) {
    call.notice(fmt::format("users in {} whom the model does not know: {}, such as '{}'",
                            call.required(option), file.by_user->size() - known,
                            std::ranges::find_if_not(*file.by_user, is_known)->first));
  }
  return file;
}

void add_filters(const Call& call, const Model& model, ListOptions& options) {
  if (call.has("only")) {
    ItemsFile file = items_in(call, "only", model);
    options.only_for = std::move(file.by_user);
    if (!options.only_for) options.only = std::move(file.items);
  }
  if (call.has("exclude")) {
    ItemsFile file = items_in(call, "exclude", model);
    if (file.by_user) {
      options.exclude_for = std::move(*file.by_user);
    } else {
      options.exclude = std::move(file.items);
    }
  }
}

History history_of(const Call& call, const Model& model) {
  HistoryFile file = read_history(call.required("history"), model,
                                  call.text("encoding").value_or(""), call.context());
  report_unknown(call, file.unknown);
  return std::move(file.history);
}

void require_reasons(const Recommendations& list) {
  if (list.empty() || list[0].fallback || list[0].reasons) return;
  throw Error(ErrorCode::unsupported,
              "this model cannot explain this list: its scores are not a sum over the history. "
              "Leave out --explain, or train a model such as ease, item-knn or pure-svd");
}

void run_recommend(const Call& call) {
  const std::string whom = call.exactly_one_of({"user", "history", "all"});
  ListOptions options{.count = call.count("count").value_or(10),
                      .keep_seen = call.has("keep-seen"),
                      .explain = call.has("explain")};
  if ((call.text("history") == "-") + (call.text("only") == "-") + (call.text("exclude") == "-") >
      1) {
    bad_call("standard input can stand for only one file");
  }
  const Model model = Model::load(call.arguments()[0], call.context());
  if (whom == "all" && model.users().size() == 0) {
    throw Error(ErrorCode::unsupported, "this model was saved without its users. Give --history");
  }
  add_filters(call, model, options);

  ListPrinter printer(model, call.format(), whom == "all", options.explain);
  std::map<Message, std::size_t> notices;
  const auto take = [&](std::optional<std::string_view> user, const Recommendations& list) {
    if (options.explain) require_reasons(list);
    printer.add(user, list);
    for (const Message& notice : list_notices(list)) ++notices[notice];
  };
  if (whom == "all") model.recommend_all(take, options, call.context());
  if (whom == "user") take(call.required("user"), model.recommend(call.required("user"), options));
  if (whom == "history") take(std::nullopt, model.recommend(history_of(call, model), options));
  printer.finish();
  for (const auto& [notice, users] : notices) {
    call.notice(whom == "all" ? fmt::format("for {} of {} users, {}", users, model.users().size(),
                                            notice.marked())
                              : notice.marked());
  }
}

}  // namespace

Command recommend_command() {
  return {
      .name = "recommend",
      .arguments = {"MODEL"},
      .summary = "List the best items for a user, for a new history, or for everyone.",
      .details =
          "A history has an id or a title on each line, then perhaps a comma and a rating. With no "
          "rating the item is liked. A table whose header names the item will do too, and - is "
          "standard input. Popular items, flagged as fallbacks, fill what the model leaves.",
      .groups = {{"For whom (choose one)",
                  {{"user", "ID", "a user of the training data"},
                   {"history", "FILE", "a new user, with no retraining"},
                   {"all", "", "every user of the training data"}}},
                 {"The lists",
                  {{"count", "N", "items in a list (default: 10)"},
                   {"only", "FILE", "the ids or titles that may be listed, one on each line"},
                   {"exclude", "FILE", "those that may not"},
                   {"keep-seen", "", "list the items of the history too"},
                   {"explain", "", "show what each item of the history adds to a score"},
                   {"encoding", "NAME", "of these files, such as windows-1252 (default: utf-8)"}}}},
      .examples = {"sparserec recommend films.srec --user 42 --explain",
                   "echo 'The Matrix, 5' | sparserec recommend films.srec --history -",
                   "sparserec recommend films.srec --all --exclude sold-out.txt --format csv"},
      .run = run_recommend};
}

}  // namespace sparserec::cli
