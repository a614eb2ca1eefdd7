// A SPEC, `name` or `name:key=value,key=value`, checked against its declared parameters. Commas
// inside [brackets] belong to the value, so SPECs nest.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/parameter.hpp"

namespace sparserec {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

Domain integers(double min, double max);
Domain reals(double min, double max = unbounded);
/// Above 0, up to `max`.
Domain positive_reals(double max = unbounded);
Domain one_of(std::vector<std::string> choices);
Domain true_or_false();

constexpr SearchRange linear_range(double low, double high) { return {low, high, false}; }
constexpr SearchRange log_range(double low, double high) { return {low, high, true}; }

/// The name that a SPEC starts with, in lower case.
std::string spec_name(std::string_view spec);

/// The SPEC with one parameter left out.
std::string spec_without(std::string_view spec, std::string_view key);

/// Cuts at each separator that stands outside brackets.
std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator);

/// A value for each declared parameter. The declarations must outlive it.
class Settings {
 public:
  /// Throws ErrorCode::invalid_argument with the rule that was broken.
  Settings(std::string_view spec, std::span<const Parameter> parameters);

  const std::string& name() const { return name_; }
  bool has(std::string_view key) const;
  std::size_t integer(std::string_view key) const;
  double real(std::string_view key) const;
  bool flag(std::string_view key) const { return text(key) == "true"; }
  const std::string& text(std::string_view key) const { return values_[position(key)]; }
  /// The parts of a value such as "[a;b]".
  std::vector<std::string_view> list(std::string_view key) const;
  bool is_auto(std::string_view key) const { return text(key) == "auto"; }

  void set(std::string_view key, std::string_view value);
  /// Replaces "auto", and nothing else. A number is rounded for print and kept within its bounds.
  void resolve(std::string_view key, double value);
  void resolve(std::string_view key, std::string_view value);

  /// The SPEC with every parameter spelt out. It parses back to the same settings.
  std::string spec() const;

 private:
  std::size_t position(std::string_view key) const;

  std::string name_;
  std::span<const Parameter> parameters_;
  std::vector<std::string> values_;
};

}  // namespace sparserec
