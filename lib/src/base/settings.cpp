#include "base/settings.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

/// The one spelling of a value, or nothing if it is outside the domain.
std::optional<std::string> canonical(const Domain& domain, std::string_view value) {
  if (domain.kind == Domain::Kind::text) return std::string(value);
  if (domain.kind == Domain::Kind::choice) {
    const auto choice = std::ranges::find(domain.choices, ascii_lower(value));
    return choice == domain.choices.end() ? std::nullopt : std::optional(*choice);
  }
  const std::optional<double> number = parse_number(value);
  if (!number || *number < domain.min || *number > domain.max) return std::nullopt;
  if (domain.excludes_min && *number == domain.min) return std::nullopt;
  if (domain.kind == Domain::Kind::integer && *number != std::floor(*number)) return std::nullopt;
  return fmt::format("{}", *number);
}

/// The keys of a SPEC, in lower case, each with its value.
std::vector<std::pair<std::string, std::string_view>> spec_pairs(std::string_view spec) {
  std::vector<std::pair<std::string, std::string_view>> pairs;
  const std::size_t colon = spec.find(':');
  if (colon == std::string_view::npos) return pairs;
  for (const std::string_view pair : split_outside_brackets(spec.substr(colon + 1), ',')) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string_view::npos) {
      fail(ErrorCode::invalid_argument, "{}: expected key=value, got '{}'", spec_name(spec), pair);
    }
    pairs.emplace_back(ascii_lower(trim(pair.substr(0, equals))), trim(pair.substr(equals + 1)));
  }
  return pairs;
}

}  // namespace

Domain integers(double min, double max) { return {Domain::Kind::integer, min, max}; }
Domain reals(double min, double max) { return {Domain::Kind::real, min, max}; }
Domain positive_reals(double max) { return {Domain::Kind::real, 0, max, true}; }
Domain one_of(std::vector<std::string> choices) {
  return {.kind = Domain::Kind::choice, .choices = std::move(choices)};
}
Domain true_or_false() { return one_of({"true", "false"}); }

std::string Domain::rule() const {
  if (kind == Kind::text) return "text";
  if (kind == Kind::choice) return "one of " + join(choices, ", ");
  if (kind == Kind::integer) return fmt::format("a whole number from {} to {}", min, max);
  if (min == -unbounded && max == unbounded) return "a number";
  if (max == unbounded) {
    return fmt::format("a number {} {}", excludes_min ? "above" : "of at least", min);
  }
  return excludes_min ? fmt::format("a number above {}, up to {}", min, max)
                      : fmt::format("a number from {} to {}", min, max);
}

std::string spec_name(std::string_view spec) {
  return ascii_lower(trim(spec.substr(0, spec.find(':'))));
}

std::optional<std::string> spec_value(std::string_view spec, std::string_view key) {
  for (const auto& [given, value] : spec_pairs(spec)) {
    if (given == key) return std::string(value);
  }
  return std::nullopt;
}

std::string spec_without(std::string_view spec, std::string_view key) {
  std::string rest;
  for (const auto& [given, value] : spec_pairs(spec)) {
    if (given != key) rest += fmt::format("{}{}={}", rest.empty() ? ':' : ',', given, value);
  }
  return spec_name(spec) + rest;
}

std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator) {
  constexpr int max_depth = 8;
  std::vector<std::string_view> parts;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size() && depth >= 0 && depth <= max_depth; ++i) {
    depth += (text[i] == '[') - (text[i] == ']');
    if (text[i] == separator && depth == 0) {
      parts.push_back(trim(text.substr(begin, i - begin)));
      begin = i + 1;
    }
  }
  if (depth != 0) {
    fail(ErrorCode::invalid_argument, "brackets must match, at most {} deep, in '{}'", max_depth,
         text);
  }
  parts.push_back(trim(text.substr(begin)));
  return parts;
}

Settings::Settings(std::string_view spec, std::span<const Parameter> parameters)
    : name_(spec_name(spec)), parameters_(parameters) {
  for (const Parameter& parameter : parameters) values_.push_back(parameter.default_value);
  std::vector<std::string> given;
  for (const auto& [key, value] : spec_pairs(spec)) {
    if (std::ranges::count(given, key) > 0) {
      fail(ErrorCode::invalid_argument, "{}: {} is given twice", name_, key);
    }
    set(key, value);
    given.push_back(key);
  }
}

bool Settings::has(std::string_view key) const {
  return std::ranges::find(parameters_, key, &Parameter::name) != parameters_.end();
}

std::size_t Settings::integer(std::string_view key) const {
  return static_cast<std::size_t>(real(key));
}

double Settings::real(std::string_view key) const {
  const std::optional<double> number = parse_number(text(key));
  if (!number) fail(ErrorCode::invalid_argument, "{}: {} needs a number here", name_, key);
  return *number;
}

std::vector<std::string_view> Settings::list(std::string_view key) const {
  std::string_view value = text(key);
  if (value.starts_with('[') && value.ends_with(']')) value = value.substr(1, value.size() - 2);
  return split_outside_brackets(value, ';');
}

void Settings::set(std::string_view key, std::string_view value) {
  const std::size_t at = position(key);
  const Parameter& parameter = parameters_[at];
  const std::optional<std::string> spelt = value == parameter.default_value
                                               ? parameter.default_value
                                               : canonical(parameter.domain, value);
  if (!spelt) {
    fail(ErrorCode::invalid_argument, "{}: {} must be {}{}; got '{}'.{}", name_, key,
         parameter.domain.rule(),
         parameter.default_value == "auto" || parameter.default_value == "learnt"
             ? ", or " + parameter.default_value
             : "",
         value, did_you_mean(value, parameter.domain.choices));
  }
  values_[at] = *spelt;
}

void Settings::resolve(std::string_view key, double value) {
  const Domain& domain = parameters_[position(key)].domain;
  value = std::clamp(value, domain.min, domain.max);
  resolve(key, domain.kind == Domain::Kind::integer ? fmt::format("{:.0f}", value)
                                                    : fmt::format("{:.4g}", value));
}

void Settings::resolve(std::string_view key, std::string_view value) {
  if (is_auto(key)) set(key, value);
}

std::string Settings::spec() const {
  std::string spec = name_;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    spec += fmt::format("{}{}={}", i == 0 ? ':' : ',', parameters_[i].name, values_[i]);
  }
  return spec;
}

std::size_t Settings::position(std::string_view key) const {
  const auto found = std::ranges::find(parameters_, key, &Parameter::name);
  if (found != parameters_.end()) return found - parameters_.begin();
  const std::vector<std::string> keys = names_of(parameters_);
  fail(ErrorCode::invalid_argument, "{} has no parameter '{}'.{} It takes {}.", name_, key,
       did_you_mean(key, keys), keys.empty() ? "none" : join(keys, ", "));
}

}  // namespace sparserec
