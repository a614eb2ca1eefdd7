// The options that say which items a list may hold.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "sparserec/model.hpp"

namespace sparserec::cli {

OptionGroup filter_options();

/// Throws if several of these options would read it.
void require_one_standard_input(const Call& call, std::initializer_list<std::string> options);

struct Filters {
  ItemFilter for_all;
  std::optional<ItemsByUser> only_for;
  ItemsByUser exclude_for;
};

/// `is_asked` tells the users who get a list though the model may not know them. Without it the
/// list is for no named user, and a file that names only one counts as one for all.
Filters read_filters(const Call& call, const Model& model,
                     const std::function<bool(const std::string& user)>& is_asked);

/// Tells of the lines of a file that name no known item.
void report_unknown(const Call& call, const std::vector<std::string>& lines);

}  // namespace sparserec::cli
