// What the commands that cut DATA into training and test parts share.
#pragma once

#include <string>

#include "command.hpp"
#include "sparserec/split.hpp"

namespace sparserec::cli {

OptionGroup split_options();

/// The split that --split or --test asks for, or else a holdout. It gives the reader's notices,
/// each once; those of a folder's own folds come as the folds are read.
Split load_split(const Call& call, const std::string& data);

}  // namespace sparserec::cli
