// Similar items and users by index, most similar first. All of it throws ErrorCode::unsupported if
// the model has no such notion.
#pragma once

#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "recommend/fitted_model.hpp"

namespace sparserec {

/// Gives `take` the neighbours of each item, on the thread that found them. `no_index` has none.
void nearest_items(const FittedModel& model, std::span<const Index> items,
                   const SimilarOptions& options,
                   FunctionRef<void(std::size_t number, std::span<const Ranked>)> take,
                   const Context& context);

std::vector<Ranked> nearest_users(const FittedModel& model, Index user, std::size_t count);

}  // namespace sparserec
