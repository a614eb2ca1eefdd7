#include "filters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sparserec/error.hpp"
#include "sparserec/requests.hpp"

namespace sparserec::cli {
namespace {

ItemsFile items_in(const Call& call, const std::string& option, const Model& model,
                   const std::function<bool(const std::string&)>& is_asked) {
  ItemsFile file =
      read_items(call.required(option), model, call.text("encoding").value_or(""), call.context());
  report_unknown(call, file.unknown);
  if (file.by_user && file.by_user->size() == 1 && !is_asked) file.by_user.reset();
  if (!file.by_user || !is_asked) return file;
  const auto is_known = [&](const auto& entry) {
    return model.users().find(entry.first) || is_asked(entry.first);
  };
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

}  // namespace

OptionGroup filter_options() {
  return {
      "Filters (all must hold)",
      {{"only", "FILE", "the ids or titles that may be listed, one on each line"},
       {"exclude", "FILE", "those that may not"},
       {"where", "FIELD=LABEL",
        "only items with this label; 'genres=Horror|Crime' takes either, and != the others", true},
       {"max-per", "FIELD=N", "at most N items of a list share a label of this field", true}}};
}

void require_one_standard_input(const Call& call, std::initializer_list<std::string> options) {
  const auto reads_it = [&](const std::string& option) { return call.text(option) == "-"; };
  if (std::ranges::count_if(options, reads_it) > 1)
    bad_call("standard input can stand for only one file");
}

Filters read_filters(const Call& call, const Model& model,
                     const std::function<bool(const std::string&)>& is_asked) {
  Filters filters;
  FilterRules rules{.where = call.texts("where"), .max_per = call.texts("max-per")};
  if (call.has("only")) {
    ItemsFile file = items_in(call, "only", model, is_asked);
    filters.only_for = std::move(file.by_user);
    if (!filters.only_for) rules.only = std::move(file.items);
  }
  if (call.has("exclude")) {
    ItemsFile file = items_in(call, "exclude", model, is_asked);
    if (file.by_user) {
      filters.exclude_for = std::move(*file.by_user);
    } else {
      rules.exclude = std::move(file.items);
    }
  }
  filters.for_all = model.compile(rules);
  return filters;
}

void report_unknown(const Call& call, const std::vector<std::string>& lines) {
  constexpr std::size_t most_shown = 10;
  for (std::size_t i = 0; i < std::min(lines.size(), most_shown); ++i) call.notice(lines[i]);
  if (!lines.empty()) call.notice(fmt::format("unknown items passed over: {}", lines.size()));
}

}  // namespace sparserec::cli
