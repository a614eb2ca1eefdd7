// Completion scripts, from the same declarations as parsing and --help.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "command.hpp"
#include "sparserec/evaluate.hpp"
#include "sparserec/models.hpp"
#include "sparserec/similarity.hpp"
#include "sparserec/workbench/datasets.hpp"
#include "terminal.hpp"

namespace sparserec::cli {
namespace {

/// What may stand in one place of a call.
struct Completions {
  std::vector<std::string> words;
  bool paths = false;
};

Completions value_completions(const Option& option) {
  if (option.name == "model") return {names_of(describe_models())};
  if (option.name == "metric") return {metric_names(10)};
  if (option.name == "similarity") return {similarity_names()};
  if (option.name == "split") return {names_of(split_kinds())};
  return {option.choices(),
          option.value == "FILE" || option.value == "DIR" || option.value == "IMAGE"};
}

Completions argument_completions(const Command& command) {
  if (command.arguments.empty()) return {};
  if (command.name == "models") return {names_of(describe_models())};
  if (command.name == "completion") return {{"bash", "fish"}};
  if (command.name == "datasets fetch") return {names_of(catalogue())};
  if (command.arguments[0].find("DATA") != std::string::npos) return {names_of(catalogue()), true};
  return {.paths = true};
}

std::string first_word(const Command& command) {
  return command.name.substr(0, command.name.find(' '));
}

/// Empty unless it is a subcommand.
std::string second_word(const Command& command) {
  const std::size_t space = command.name.find(' ');
  return space == std::string::npos ? "" : command.name.substr(space + 1);
}

// Bash cuts words at the '=' of "--model=svd", and at the '@' of "ndcg@10". So the script reads the
// line itself, and then drops from each reply the part that bash will not replace.
constexpr const char* bash_start = R"(# Completion of sparserec for bash.
_sparserec() {
  local line=${COMP_LINE:0:COMP_POINT} typed words= paths=
  read -a typed <<<"$line"
  [[ $line != *[[:space:]] ]] || typed+=("")
  local current=${typed[-1]} previous=${typed[-2]}
  [[ $current != --*=* ]] || previous=${current%%=*} current=${current#*=}
  local before="${typed[*]:1:${#typed[@]}-2} "
  case $before in
)";

constexpr const char* bash_end = R"(  esac
  local kept=${current%"$2"} word
  COMPREPLY=()
  for word in $words; do
    [[ $word != "$current"* ]] || COMPREPLY+=("${word#"$kept"}")
  done
  if [[ $paths ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
  fi
}
complete -F _sparserec sparserec
)";

std::string bash_assignments(const Completions& completions) {
  return fmt::format("words='{}'{}", fmt::join(completions.words, " "),
                     completions.paths ? " paths=yes" : "");
}

void print_bash_command(const Command& command) {
  print_line(fmt::format("    '{} '*)", command.name));
  print_line("      case $previous,$current in");
  Completions options;
  for (const Option& option : command.options()) {
    options.words.push_back("--" + option.name);
    if (option.value.empty()) continue;
    print_line(fmt::format("        --{},*) {} ;;", option.name,
                           bash_assignments(value_completions(option))));
  }
  print_line(fmt::format("        *,-*) {} ;;", bash_assignments(options)));
  print_line(fmt::format("        *) {} ;;", bash_assignments(argument_completions(command))));
  print_line("      esac ;;");
}

void print_bash(std::span<const Command> commands) {
  std::map<std::string, std::set<std::string>> next_words{{"", {"--help", "--version"}}};
  print_text(bash_start);
  for (const Command& command : commands) {
    print_bash_command(command);
    next_words[""].insert(first_word(command));
    if (first_word(command) != command.name) {
      next_words[first_word(command)].insert(second_word(command));
    }
  }
  for (const auto& [before, words] : next_words) {
    print_line(fmt::format("    '{} ') words='{}' ;;", before, fmt::join(words, " ")));
  }
  print_text(bash_end);
}

constexpr const char* fish_start = R"(# Completion of sparserec for fish.
function __sparserec_after --argument-names pattern
    set -l typed (commandline -opc)
    string match -q -- $pattern (string join ' ' -- sparserec $typed[2..] '')
end
complete -c sparserec -f
)";

void print_fish_rule(std::string_view pattern, std::string_view rule, std::string_view help) {
  std::string quoted;
  for (const char c : help)
    quoted += c == '\'' || c == '\\' ? std::string{'\\', c} : std::string{c};
  print_line(fmt::format(R"(complete -c sparserec -n '__sparserec_after "{}"' {} -d '{}')", pattern,
                         rule, quoted));
}

std::string fish_flags(const Completions& completions) {
  return fmt::format("{} -a '{}'", completions.paths ? "-F" : "-f",
                     fmt::join(completions.words, " "));
}

void print_fish(std::span<const Command> commands) {
  print_text(fish_start);
  for (const Command& command : commands) {
    const bool is_subcommand = first_word(command) != command.name;
    print_fish_rule("sparserec ", "-a " + first_word(command),
                    is_subcommand ? "" : command.summary);
    if (is_subcommand) {
      print_fish_rule(fmt::format("sparserec {} ", first_word(command)),
                      "-a " + second_word(command), command.summary);
    }
    const std::string within = fmt::format("sparserec {} *", command.name);
    print_fish_rule(within, fish_flags(argument_completions(command)), "");
    for (const Option& option : command.options()) {
      const std::string value =
          option.value.empty() ? "" : "-r " + fish_flags(value_completions(option));
      print_fish_rule(within, fmt::format("-l {} {}", option.name, value), with_flags(option.help));
    }
  }
}

void run_completion(const Call& call) {
  const std::string& shell = call.arguments()[0];
  if (shell == "bash") return print_bash(all_commands());
  if (shell == "fish") return print_fish(all_commands());
  bad_call(fmt::format("the shell must be bash or fish; got '{}'", shell));
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .arguments = {"SHELL"},
          .summary = "Print the completion script of bash or fish.",
          .examples = {"source <(sparserec completion bash)", "sparserec completion fish | source"},
          .run = run_completion};
}

}  // namespace sparserec::cli
