// The man page, in the macros of man(7), from the same declarations as --help.

#include <fmt/format.h>

#include <algorithm>

#include "command.hpp"
#include "sparserec/build_info.hpp"
#include "sparserec/models.hpp"

namespace sparserec::cli {
namespace {

/// Text that roff prints as it stands, so that what a reader copies can be typed. Beyond ASCII it
/// is UTF-8, which man converts.
std::string escaped(std::string_view text) {
  std::string result = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
        // clang-format off
      case '\\': result += "\\e"; break;
      case '-': result += "\\-"; break;
      case '\'': result += "\\(aq"; break;
      case '`': result += "\\(ga"; break;
      case '"': result += "\\(dq"; break;
      case '~': result += "\\(ti"; break;
      case '^': result += "\\(ha"; break;
      default: result += c;
        // clang-format on
    }
  }
  return result;
}

void print_request(std::string_view name, std::string_view argument) {
  print_line(fmt::format(".{} \"{}\"", name, escaped(argument)));
}

void print_paragraph(std::string_view text) {
  print_line(".PP");
  print_line(escaped(text));
}

void print_entry(std::string_view name, std::string_view value, std::string_view text) {
  print_line(".TP");
  print_line(fmt::format("\\fB{}\\fR \\fI{}\\fR", escaped(name), escaped(value)));
  print_line(escaped(text));
}

void print_options(const OptionGroup& group) {
  for (const Option& option : group.options) {
    print_entry("--" + option.name, option.value, description(option));
  }
}

/// Whether several commands take the group, in which case the page lists it once.
bool is_shared(const OptionGroup& group, std::span<const Command> commands) {
  const auto takes_it = [&](const Command& command) {
    return std::ranges::find(command.groups, group) != command.groups.end();
  };
  return std::ranges::count_if(commands, takes_it) > 1;
}

void print_commands(std::span<const Command> commands) {
  std::vector<OptionGroup> shared;
  print_request("SH", "COMMANDS");
  for (const Command& command : commands) {
    print_request("SS", command.usage());
    print_paragraph(command.summary + " " + command.details);
    for (const OptionGroup& group : command.groups) {
      if (!is_shared(group, commands)) {
        print_options(group);
        continue;
      }
      print_paragraph(fmt::format("It takes the options under \"{}\".", group.title));
      if (std::ranges::find(shared, group) == shared.end()) shared.push_back(group);
    }
    print_line(".PP");
    print_line(".EX");
    for (const std::string& example : command.examples) print_line(escaped("$ " + example));
    print_line(".EE");
  }
  shared.push_back(common_options());
  print_request("SH", "OPTIONS");
  for (const OptionGroup& group : shared) {
    print_request("SS", group.title);
    print_options(group);
  }
}

void print_models() {
  print_request("SH", "MODELS");
  print_paragraph(
      "A SPEC is name, or name:key=value,key=value. 'sparserec models NAME' lists the keys.");
  for (const ModelDescription& model : describe_models()) {
    print_entry(model.name, "", model.summary);
  }
}

void run_manual(const Call& /*call*/) {
  print_line(R"(.\" -*- coding: UTF-8 -*-)");
  print_line(fmt::format(R"(.TH SPARSEREC 1 "" "sparserec {}" "User Commands")", version()));
  print_line(".nh");  // Neither hyphens nor padding, which would break up SPECs.
  print_line(".ad l");
  print_request("SH", "NAME");
  print_line(escaped("sparserec - recommendation on large, sparse ratings"));
  print_request("SH", "SYNOPSIS");
  print_line(R"(\fBsparserec\fR \fICOMMAND\fR [\fIARGUMENTS\fR] [\fIOPTIONS\fR])");
  print_request("SH", "DESCRIPTION");
  print_paragraph(
      "sparserec trains, evaluates and serves recommenders. DATA is a file of ratings, a MovieLens "
      "folder, or a name from 'sparserec datasets list'. Results go to standard output; progress "
      "and notices go to standard error.");
  print_commands(all_commands());
  print_models();
  print_request("SH", "ENVIRONMENT");
  print_entry("SPARSEREC_INSTRUCTION_SET", "",
              "the kernels to use, such as AVX2 (default: the best)");
  print_request("SH", "EXIT STATUS");
  print_entry("0", "", "success");
  print_entry("1", "", "bad data, or a run that failed");
  print_entry("2", "", "a bad call");
  print_entry("130", "", "interrupted");
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the source of the man page.",
          .examples = {"sparserec manual | man --local-file -"},
          .run = run_manual};
}

}  // namespace sparserec::cli
