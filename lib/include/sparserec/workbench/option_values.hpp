// Options given by name and as text, as a command line or an experiment has them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sparserec/message.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

struct Option {
  std::string name;  ///< With dashes: "skip-lines".
  /// What help shows for its value: "FILE". "a|b" lists the only choices. Empty for a flag.
  std::string value;
  Message help;
  bool is_repeatable = false;

  /// Empty if the value is not one of a few.
  std::vector<std::string> choices() const;
  bool operator==(const Option&) const = default;
};

/// Each call checks what the user gave, and throws ErrorCode::invalid_argument with the rule.
class OptionValues {
 public:
  /// Takes the lists of the options that may be given.
  OptionValues(std::initializer_list<std::vector<Option>> known);

  /// The name may have underscores for its dashes. A flag takes no value, or "true" or "false".
  void add(std::string name, const std::string& value = {});

  bool has(const std::string& option) const { return values_.contains(option); }
  std::vector<std::string> texts(const std::string& option) const;
  std::optional<std::string> text(const std::string& option) const;
  std::string required(const std::string& option) const;
  std::optional<std::uint64_t> integer(const std::string& option, std::uint64_t min,
                                       std::uint64_t max) const;
  std::optional<double> real(const std::string& option, double min, double max) const;
  /// `meanings` has one for each of the option's choices, in their order.
  template <class T>
  std::optional<T> choice(const std::string& option, const std::vector<T>& meanings) const {
    return has(option) ? std::optional<T>(meanings.at(place_of_choice(option))) : std::nullopt;
  }

  /// The one of `options` that was given, if any was.
  std::optional<std::string> at_most_one_of(std::initializer_list<std::string> options) const;
  std::string exactly_one_of(std::initializer_list<std::string> options) const;

 private:
  const Option& declaration(const std::string& option) const;
  std::size_t place_of_choice(const std::string& option) const;

  std::vector<Option> known_;
  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace sparserec::workbench
#pragma GCC visibility pop
