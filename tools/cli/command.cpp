#include "command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

#include "job.hpp"
#include "sparserec/error.hpp"
#include "sparserec/parameter.hpp"
#include "terminal.hpp"

namespace sparserec::cli {
namespace {

namespace po = boost::program_options;

std::vector<po::option> parse(const std::vector<Option>& options,
                              std::span<const std::string> words) {
  po::options_description description;
  std::vector<std::string> names;
  for (const Option& option : options) {
    auto* const value = po::value<std::string>();
    description.add_options()(option.name.c_str(),
                              option.value.empty() ? value->zero_tokens() : value);
    names.push_back("--" + option.name);
  }
  namespace style = po::command_line_style;
  try {
    return po::command_line_parser({words.begin(), words.end()})
        .options(description)
        .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
        .run()
        .options;
  } catch (const po::unknown_option& error) {
    bad_call(fmt::format("unknown option '{}'.{}", error.get_option_name(),
                         did_you_mean(error.get_option_name(), names)));
  } catch (const po::error& error) {
    bad_call(error.what());
  }
}

void check_choice(const Option& option, const std::string& value) {
  if (option.value.find('|') == std::string::npos) return;
  if (value.find('|') != std::string::npos ||
      ('|' + option.value + '|').find('|' + value + '|') == std::string::npos) {
    bad_call(fmt::format("--{} must be {}; got '{}'", option.name, option.value, value));
  }
}

void check_arguments(const Command& command, const std::vector<std::string>& given) {
  if (given.size() > command.arguments.size()) {
    bad_call(fmt::format("unexpected argument '{}'", given[command.arguments.size()]));
  }
  if (given.size() < command.arguments.size() && command.arguments[given.size()][0] != '[') {
    bad_call(fmt::format("{} needs {}", command.name, command.arguments[given.size()]));
  }
}

template <class Number>
std::optional<Number> parse_between(std::string_view text, Number min, Number max) {
  Number number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole_text = error == std::errc() && stop == text.data() + text.size();
  return is_whole_text && number >= min && number <= max ? std::optional(number) : std::nullopt;
}

std::uint64_t parse_bytes(const std::string& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  std::string unit;
  for (const unsigned char c : text.substr(digits)) {
    if (c != ' ') unit += static_cast<char>(std::toupper(c));
  }
  const std::optional<double> number = parse_between(text.substr(0, digits), 0.0, 1e18);
  int power = 0;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    const double base = unit == prefix + "IB" ? 1024 : 1000;
    const double bytes = number.value_or(0) * std::pow(base, power++);
    const bool matches = unit == prefix || unit == prefix + "B" || unit == prefix + "IB";
    if (matches && bytes >= 1 && bytes <= 1e18) return static_cast<std::uint64_t>(bytes);
  }
  bad_call(fmt::format("--memory must be a size such as 500M or 8G; got '{}'", text));
}

}  // namespace

std::string Command::usage() const {
  std::string line = "sparserec " + name;
  for (const std::string& argument : arguments) line += " " + argument;
  return line + " [OPTIONS]";
}

std::vector<Option> Command::options() const {
  std::vector<Option> all = common_options().options;
  for (const OptionGroup& group : groups) {
    all.insert(all.end(), group.options.begin(), group.options.end());
  }
  return all;
}

OptionGroup common_options() {
  return {"Common options",
          {{"threads", "N", "threads to use (default: all); results do not depend on it"},
           {"seed", "N", "seed of every random choice (default: 0)"},
           {"memory", "SIZE", "refuse work that needs more, such as 8G (default: what there is)"},
           {"format", "table|csv|json", "form of the results (default: table)"},
           {"quiet", "", "show no progress and no notices"},
           {"help", "", "show this help"}}};
}

void bad_call(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

Call::Call(const Command& command, std::span<const std::string> words) {
  const std::vector<Option> options = command.options();
  for (const po::option& given : parse(options, words)) {
    const std::string value = given.value.empty() ? "" : given.value.front();
    if (given.string_key.empty()) {
      arguments_.push_back(value);
      continue;
    }
    const Option& option = *std::ranges::find(options, given.string_key, &Option::name);
    if (has(option.name) && !option.is_repeatable) {
      bad_call(fmt::format("--{} is given twice", option.name));
    }
    check_choice(option, value);
    values_[option.name].push_back(value);
  }
  check_arguments(command, arguments_);

  context_.threads = static_cast<int>(integer("threads", 1, 4096).value_or(0));
  context_.seed = integer("seed", 0, std::numeric_limits<std::uint64_t>::max()).value_or(0);
  if (has("memory")) context_.memory_limit = parse_bytes(required("memory"));
  if (!has("quiet") && is_root_rank()) context_.progress = show_progress;
  if (Cluster* const cluster = job_cluster()) cluster->attach(context_);
  context_.cancelled = was_interrupted;
}

std::vector<std::string> Call::texts(const std::string& option) const {
  return has(option) ? values_.at(option) : std::vector<std::string>();
}

std::optional<std::string> Call::text(const std::string& option) const {
  return has(option) ? std::optional(values_.at(option).front()) : std::nullopt;
}

std::string Call::required(const std::string& option) const {
  if (!has(option)) bad_call(fmt::format("--{} is required", option));
  return values_.at(option).front();
}

std::optional<std::uint64_t> Call::integer(const std::string& option, std::uint64_t min,
                                           std::uint64_t max) const {
  if (!has(option)) return std::nullopt;
  if (const auto number = parse_between(required(option), min, max)) return number;
  bad_call(fmt::format("--{} must be a whole number from {} to {}; got '{}'", option, min, max,
                       required(option)));
}

std::optional<double> Call::real(const std::string& option, double min, double max) const {
  if (!has(option)) return std::nullopt;
  if (const auto number = parse_between(required(option), min, max)) return number;
  bad_call(fmt::format("--{} must be a number from {:g} to {:g}; got '{}'", option, min, max,
                       required(option)));
}

std::optional<std::string> Call::at_most_one_of(std::initializer_list<std::string> options) const {
  std::optional<std::string> given;
  for (const std::string& option : options) {
    if (!has(option)) continue;
    if (given) bad_call(fmt::format("--{} and --{} exclude each other", *given, option));
    given = option;
  }
  return given;
}

std::string Call::exactly_one_of(std::initializer_list<std::string> options) const {
  if (const auto given = at_most_one_of(options)) return *given;
  bad_call(fmt::format("give --{}", fmt::join(options, " or --")));
}

Format Call::format() const {
  if (text("format") == "json") return Format::json;
  return text("format") == "csv" ? Format::csv : Format::table;
}

void Call::notice(const Message& message) const {
  if (!has("quiet") && is_root_rank()) print_message(with_flags(message));
}

}  // namespace sparserec::cli
