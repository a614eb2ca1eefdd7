#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace sparserec {

/// The values that a parameter takes.
struct Domain {
  enum class Kind { integer, real, choice, text };

  Kind kind = Kind::text;
  double min = 0;
  double max = 0;
  bool excludes_min = false;
  std::vector<std::string> choices;

  /// In words: "a whole number from 1 to 4096".
  std::string rule() const;
};

/// Where good values of a number usually lie.
struct SearchRange {
  double low = 0;
  double high = 0;
  bool logarithmic = false;
};

/// One parameter of a SPEC, declared once for help, parsing, tuning and tests.
struct Parameter {
  std::string name;
  Domain domain;
  /// The default, as one would type it. "auto" stands for a rule on the data's size and scale.
  std::string default_value;
  std::optional<SearchRange> search;
  std::string help;
};

/// What a SPEC gives for a parameter, if anything. A SPEC in brackets keeps its own parameters.
std::optional<std::string> spec_value(std::string_view spec, std::string_view key);

/// The `name` of each.
std::vector<std::string> names_of(const auto& things) {
  std::vector<std::string> names;
  names.reserve(std::size(things));
  for (const auto& thing : things) names.push_back(thing.name);
  return names;
}

/// " Did you mean a or b?" with the names nearest to `typed`; empty when none is near.
std::string did_you_mean(std::string_view typed, std::span<const std::string> names);

}  // namespace sparserec
#pragma GCC visibility pop
