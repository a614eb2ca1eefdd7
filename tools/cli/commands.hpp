#pragma once

#include <vector>

#include "command.hpp"

namespace sparserec::cli {

/// Every command, in the order that help lists them.
std::vector<Command> all_commands();

}  // namespace sparserec::cli
