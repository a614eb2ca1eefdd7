#include "sparserec/workbench/option_values.hpp"

#include <algorithm>
#include <charconv>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/settings.hpp"
#include "base/strings.hpp"

namespace sparserec::workbench {
namespace {

std::string as_keyword(std::string option) {
  std::ranges::replace(option, '-', '_');
  return option;
}

/// The option as a Message marks it.
std::string mention(const std::string& option) { return "⟦" + as_keyword(option) + "⟧"; }

[[noreturn]] void refuse_value(const std::string& option, std::string_view rule,
                               std::string_view value) {
  fail(ErrorCode::invalid_argument, "{} must be {}; got '{}'", mention(option), rule, value);
}

}  // namespace

std::vector<std::string> Option::choices() const {
  if (value.find('|') == std::string::npos) return {};
  const std::vector<std::string_view> parts = split_outside_brackets(value, '|');
  return {parts.begin(), parts.end()};
}

OptionValues::OptionValues(std::initializer_list<std::vector<Option>> known) {
  for (const auto& list : known) known_.insert(known_.end(), list.begin(), list.end());
}

void OptionValues::add(std::string name, const std::string& value) {
  std::ranges::replace(name, '_', '-');
  const Option& option = declaration(name);
  if (has(name) && !option.is_repeatable) {
    fail(ErrorCode::invalid_argument, "{} is given twice", mention(name));
  }
  if (option.value.empty() && value == "false") return;
  if (option.value.empty() && !value.empty() && value != "true")
    refuse_value(name, "true or false", value);
  const std::vector<std::string> choices = option.choices();
  if (!choices.empty() && std::ranges::count(choices, value) == 0) {
    refuse_value(name, option.value, value);
  }
  values_[name].push_back(value);
}

std::vector<std::string> OptionValues::texts(const std::string& option) const {
  return has(option) ? values_.at(option) : std::vector<std::string>();
}

std::optional<std::string> OptionValues::text(const std::string& option) const {
  return has(option) ? std::optional(values_.at(option).front()) : std::nullopt;
}

std::string OptionValues::required(const std::string& option) const {
  if (!has(option)) fail(ErrorCode::invalid_argument, "{} is required", mention(option));
  return values_.at(option).front();
}

std::optional<std::uint64_t> OptionValues::integer(const std::string& option, std::uint64_t min,
                                                   std::uint64_t max) const {
  if (!has(option)) return std::nullopt;
  const std::string digits = required(option);
  const char* const end = digits.data() + digits.size();
  std::uint64_t number = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  if (error == std::errc() && stop == end && number >= min && number <= max) return number;
  refuse_value(option, fmt::format("a whole number from {} to {}", min, max), digits);
}

std::optional<double> OptionValues::real(const std::string& option, double min, double max) const {
  if (!has(option)) return std::nullopt;
  const auto number = parse_number(required(option));
  if (number && *number >= min && *number <= max) return number;
  refuse_value(option, fmt::format("a number from {:g} to {:g}", min, max), required(option));
}

std::optional<std::string> OptionValues::at_most_one_of(
    std::initializer_list<std::string> options) const {
  std::optional<std::string> given;
  for (const std::string& option : options) {
    if (!has(option)) continue;
    if (given) {
      fail(ErrorCode::invalid_argument, "{} and {} exclude each other", mention(*given),
           mention(option));
    }
    given = option;
  }
  return given;
}

std::string OptionValues::exactly_one_of(std::initializer_list<std::string> options) const {
  if (const auto given = at_most_one_of(options)) return *given;
  fail(ErrorCode::invalid_argument, "give {}", join(mapped(options, mention), " or "));
}

const Option& OptionValues::declaration(const std::string& option) const {
  const auto found = std::ranges::find(known_, option, &Option::name);
  if (found != known_.end()) return *found;
  fail(ErrorCode::invalid_argument, "unknown option '{}'.{}", mention(option),
       did_you_mean(as_keyword(option), mapped(names_of(known_), as_keyword)));
}

std::size_t OptionValues::place_of_choice(const std::string& option) const {
  const std::vector<std::string> choices = declaration(option).choices();
  return std::ranges::find(choices, required(option)) - choices.begin();
}

}  // namespace sparserec::workbench
