// The figure that a model stores of itself: its accuracy on a validation part, beside that of the
// lists that need no model.
#pragma once

#include <optional>

#include "base/function_ref.hpp"
#include "recommend/fitted_model.hpp"
#include "sparserec/model.hpp"

namespace sparserec {

/// Judges lists of new items, for a sample of the users who have any in `relevant`. It yields no
/// arrays if there are none.
Arrays self_check(const FittedModel& model, SparseView relevant,
                  FunctionRef<bool(Index user)> is_judged, const Context& context);

std::optional<Validation> open_self_check(const Arrays& arrays);

}  // namespace sparserec
