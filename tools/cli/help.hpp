#pragma once

#include <span>
#include <string_view>

#include "command.hpp"

namespace sparserec::cli {

void print_overview(std::span<const Command> commands);
void print_help(const Command& command);

/// `text` in lines that start at column `indent`, with `label` before the first.
void print_wrapped(std::string_view label, std::size_t indent, std::string_view text);

}  // namespace sparserec::cli
