// What the calls by id share.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"
#include "recommend/fitted_model.hpp"
#include "sparserec/model.hpp"

namespace sparserec {

inline const Context calling_thread{.threads = 1};

inline Index index_of(const Ids& ids, std::string_view id) {
  return ids.find(id).value_or(no_index);
}

std::vector<Index> indices_of(const Ids& ids, std::span<const std::string> names);
/// For a filter, which must not pass over an id that is merely misspelt.
std::vector<Index> filter_indices(const Ids& items, std::span<const std::string> names);
std::optional<std::vector<Index>> allowed_indices(
    const Ids& items, const std::optional<std::vector<std::string>>& names);
Index require_id(const Ids& ids, std::string_view id, std::string_view role);

/// The query of a user's stored events, unless that is `no_index`, and then the history.
Query query_of(const FittedModel& model, Index user, const History& history, QueryStorage& storage,
               std::vector<std::string>& unknown_items);

/// Calls `answer` on stretches of 0 to `rows`, as long as their lists of `count` may be held at
/// once.
void in_windows(const FittedModel& model, Index rows, std::size_t count, std::string_view stage,
                const Context& context,
                FunctionRef<void(std::span<const Index>, const Context&)> answer);

}  // namespace sparserec
