// A command declares its arguments and options once, for parsing, help, completion and the manual.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "output.hpp"
#include "sparserec/context.hpp"
#include "sparserec/message.hpp"

namespace sparserec::cli {

struct Option {
  std::string name;
  /// What help shows for its value: "FILE". "a|b" lists the only choices. Empty for a flag.
  std::string value;
  std::string help;
  bool is_repeatable = false;

  std::string description() const { return help + (is_repeatable ? "; may be repeated" : ""); }
  bool operator==(const Option&) const = default;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;

  bool operator==(const OptionGroup&) const = default;
};

class Call;

struct Command {
  std::string name;                    ///< One word, or two for a subcommand: "datasets fetch".
  std::vector<std::string> arguments;  ///< In brackets if optional: "[NAME]".
  std::string summary;
  std::string details;
  std::vector<OptionGroup> groups;  ///< Besides common_options().
  std::vector<std::string> examples;
  void (*run)(const Call&) = nullptr;

  std::string usage() const;
  /// The common ones, then those of its groups.
  std::vector<Option> options() const;
};

OptionGroup common_options();

/// Ends the run with exit status 2.
[[noreturn]] void bad_call(const std::string& message);

/// One use of a command. Every accessor checks what the user typed, and calls bad_call if need be.
class Call {
 public:
  Call(const Command& command, std::span<const std::string> words);

  const std::vector<std::string>& arguments() const { return arguments_; }
  bool has(const std::string& option) const { return values_.contains(option); }
  std::vector<std::string> texts(const std::string& option) const;
  std::optional<std::string> text(const std::string& option) const;
  std::string required(const std::string& option) const;
  std::optional<std::uint64_t> integer(const std::string& option, std::uint64_t min,
                                       std::uint64_t max) const;
  std::optional<double> real(const std::string& option, double min, double max) const;

  /// The one of `options` that was given, if any was.
  std::optional<std::string> at_most_one_of(std::initializer_list<std::string> options) const;
  std::string exactly_one_of(std::initializer_list<std::string> options) const;

  const Context& context() const { return context_; }
  Format format() const;
  /// Tells the user something on standard error, unless --quiet.
  void notice(const Message& message) const;

 private:
  std::vector<std::string> arguments_;
  std::map<std::string, std::vector<std::string>> values_;
  Context context_;
};

}  // namespace sparserec::cli
