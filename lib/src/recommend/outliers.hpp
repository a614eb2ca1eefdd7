// The parameters that keep a bot, or an item that everyone has, from making a model quadratic.
// Recipe resolves and reports those that a model declares, and the model applies them.
#pragma once

#include <cstddef>

#include "base/settings.hpp"
#include "recommend/training_data.hpp"

namespace sparserec {

Parameter max_history_parameter();
Parameter max_raters_parameter();

// As caps for similarity/caps.hpp. A stored SPEC that lacks the parameter has none.
std::size_t max_history(const Settings& settings);
std::size_t max_raters(const Settings& settings);

void resolve_caps(Settings& settings, const TrainingData& data);
void report_caps(const Settings& settings, const TrainingData& data, const Context& context);

}  // namespace sparserec
