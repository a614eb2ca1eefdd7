// The options that say which items a list may hold.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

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

/// `asked` are users who get a list, though the model may not know them. For a history, whose name
/// is empty, a file of one user's items counts as one for all.
Filters read_filters(const Call& call, const Model& model,
                     const std::unordered_set<std::string_view>& asked = {});

}  // namespace sparserec::cli
