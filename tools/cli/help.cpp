#include "help.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

namespace sparserec::cli {
namespace {

constexpr std::size_t line_width = 100;

void print_group(const OptionGroup& group) {
  print_line();
  print_line(group.title + ":");
  for (const Option& option : group.options) {
    print_wrapped(fmt::format("  --{} {}", option.name, option.value), 28, description(option));
  }
}

}  // namespace

void print_wrapped(std::string_view label, std::size_t indent, std::string_view text) {
  std::string line(label);
  if (!label.empty() && label.size() + 2 > indent) print_line(std::exchange(line, {}));
  line.resize(indent, ' ');
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (line.size() > indent && display_width(line) + 1 + display_width(word) > line_width) {
      print_line(std::exchange(line, std::string(indent, ' ')));
    }
    line += (line.size() > indent ? " " : "") + word;
  }
  print_line(line);
}

void print_overview(std::span<const Command> commands) {
  print_line("sparserec: recommendation on large, sparse ratings");
  print_line();
  print_line("Usage: sparserec COMMAND [ARGUMENTS] [OPTIONS]");
  print_line();
  for (const Command& command : commands) print_wrapped("  " + command.name, 22, command.summary);
  print_line();
  print_line("'sparserec COMMAND --help' gives a command's options and examples.");
}

void print_help(const Command& command) {
  print_line("Usage: " + command.usage());
  print_line();
  print_wrapped("", 0, command.summary + " " + command.details);
  for (const OptionGroup& group : command.groups) print_group(group);
  print_group(common_options());
  print_line();
  print_line("Examples:");
  for (const std::string& example : command.examples) print_line("  " + example);
}

}  // namespace sparserec::cli
