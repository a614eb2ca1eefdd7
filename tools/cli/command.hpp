// A command declares its arguments and options once, for parsing, help, completion and the manual.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "output.hpp"
#include "sparserec/context.hpp"
#include "sparserec/message.hpp"
#include "sparserec/sparse_matrix.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/option_values.hpp"

namespace sparserec::cli {

/// The option's help, as the tool spells it.
std::string description(const Option& option);

struct OptionGroup {
  std::string title;
  std::vector<Option> options;

  bool operator==(const OptionGroup&) const = default;
};

class Call;

struct Command {
  std::string name;                    ///< One word, or two for a subcommand: "datasets fetch".
  std::vector<std::string> arguments;  ///< "[NAME]" is optional, and "DATA..." repeats.
  std::string summary;
  std::string details;
  std::vector<OptionGroup> groups;  ///< Besides common_options().
  std::vector<std::string> examples;
  void (*run)(const Call&) = nullptr;

  std::string usage() const;
  /// The common ones, then those of its groups.
  std::vector<Option> options() const;
};

/// Every command, in the order that help lists them.
std::vector<Command> all_commands();

OptionGroup common_options();
OptionGroup data_options();
OptionGroup split_options();

/// Ends the run with exit status 2.
[[noreturn]] void bad_call(const std::string& message);

/// One use of a command: its arguments, and the values of its options.
class Call : public OptionValues {
 public:
  Call(const Command& command, std::span<const std::string> words);

  const std::vector<std::string>& arguments() const { return arguments_; }
  /// For a command whose arguments are all DATA.
  DataNames data() const { return arguments_; }
  const Context& context() const { return context_; }
  Format format() const;
  /// A number of users, items, terms or the like.
  std::optional<std::size_t> count(const std::string& option) const {
    return integer(option, 1, no_index);
  }
  /// Tells the user something on standard error, unless --quiet.
  void notice(const Message& message) const { context_.notify(message); }

 private:
  std::vector<std::string> arguments_;
  Context context_;
};

}  // namespace sparserec::cli
