// Whom `recommend` makes lists for.
#pragma once

#include <vector>

#include "command.hpp"
#include "sparserec/model.hpp"

namespace sparserec::cli {

/// The users of --user, --users or --all, each once and with their rows of --history. With
/// --history alone, its users as new ones; one that it does not name has an empty name.
std::vector<UserEvents> read_audience(const Call& call, const Model& model);

}  // namespace sparserec::cli
