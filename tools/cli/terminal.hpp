// The user's terminal: messages, progress and Ctrl-C.
#pragma once

#include <string>
#include <string_view>

#include "sparserec/context.hpp"
#include "sparserec/message.hpp"

namespace sparserec::cli {

/// With each option as its flag: "--skip-lines 2".
std::string with_flags(const Message& message);

/// One line on standard error.
void print_message(std::string_view message);

/// Draws a bar on standard error, if that is a terminal.
void show_progress(const Progress& progress);
void clear_progress();

/// The first Ctrl-C asks the work to stop, so that no partial file is left; the second kills.
void catch_interrupts();
bool was_interrupted();

}  // namespace sparserec::cli
