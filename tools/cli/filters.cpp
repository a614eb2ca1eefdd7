#include "filters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sparserec/error.hpp"
#include "sparserec/workbench/requests.hpp"

namespace sparserec::cli {
namespace {

ItemsFile items_in(const Call& call, const std::string& option, const Model& model,
                   const std::unordered_set<std::string_view>& asked) {
  ItemsFile file =
      read_items(call.required(option), model, call.text("encoding").value_or(""), call.context());
  report_unknown_items(file.unknown, call.context());
  if (file.by_user && file.by_user->size() == 1 && asked.contains("")) file.by_user.reset();
  if (!file.by_user || asked.contains("")) return file;
  const auto is_known = [&](const auto& entry) {
    return model.users().find(entry.first) || asked.contains(entry.first);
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
      {{"only", "FILE",
        "the ids or titles that may be listed: one on each line, or for each user in a table"},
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
                     const std::unordered_set<std::string_view>& asked) {
  Filters filters;
  FilterRules rules{.where = call.texts("where"), .max_per = call.texts("max-per")};
  if (call.has("only")) {
    ItemsFile file = items_in(call, "only", model, asked);
    filters.only_for = std::move(file.by_user);
    if (!filters.only_for) rules.only = std::move(file.items);
  }
  if (call.has("exclude")) {
    ItemsFile file = items_in(call, "exclude", model, asked);
    if (file.by_user) {
      filters.exclude_for = std::move(*file.by_user);
    } else {
      rules.exclude = std::move(file.items);
    }
  }
  filters.for_all = model.compile(rules);
  return filters;
}

}  // namespace sparserec::cli
