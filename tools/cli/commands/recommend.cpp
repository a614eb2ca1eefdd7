#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "command.hpp"
#include "list_printer.hpp"
#include "sparserec/error.hpp"
#include "sparserec/requests.hpp"
#include "sparserec/workbench/describe.hpp"

namespace sparserec::cli {
namespace {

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
  if (file.by_user && !call.has("history") && std::ranges::none_of(*file.by_user, is_known)) {
    throw Error(ErrorCode::bad_data,
                fmt::format("{} names no user that the model has: the first is '{}'",
                            call.required(option), file.by_user->begin()->first));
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
  ListOptions options{
      .count = call.integer("count", 1, std::numeric_limits<Index>::max()).value_or(10),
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

  ListPrinter printer(model, {call.format(), whom == "all", options.explain});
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
