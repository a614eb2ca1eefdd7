#include "command.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "job.hpp"
#include "sparserec/error.hpp"
#include "sparserec/parameter.hpp"
#include "sparserec/workbench/options.hpp"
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

void check_arguments(const Command& command, const std::vector<std::string>& given) {
  const bool repeats =
      !command.arguments.empty() && command.arguments.back().find("...") != std::string::npos;
  if (given.size() > command.arguments.size() && !repeats) {
    bad_call(fmt::format("unexpected argument '{}'", given[command.arguments.size()]));
  }
  if (given.size() < command.arguments.size() && command.arguments[given.size()][0] != '[') {
    const std::string& argument = command.arguments[given.size()];
    bad_call(fmt::format("{} needs {}", command.name, argument.substr(0, argument.find("..."))));
  }
}

/// Makes the limit one on the whole process.
void limit_whole_process(Context& context) {
  context.memory_held = 20'000'000;  // The program's own code and libraries.
#ifdef __GLIBC__
  // Otherwise freed arrays of up to 32 MB stay resident, to be used again.
  mallopt(M_MMAP_THRESHOLD, 1 << 19);
  mallopt(M_TRIM_THRESHOLD, 1 << 21);
#endif
}

}  // namespace

std::string description(const Option& option) {
  return with_flags(option.help) + (option.is_repeatable ? "; may be repeated" : "");
}

std::string Command::usage() const {
  std::string line = "sparserec " + name;
  for (const std::string& argument : arguments) line += " " + argument;
  return line + " [OPTIONS]";
}

std::vector<Option> Command::options() const {
  std::vector<Option> all = common_options().options;
  for (const OptionGroup& group : groups) all = joined(all, group.options);
  return all;
}

OptionGroup common_options() {
  return {"Common options",
          joined(options_of_running(),
                 {{"format", "table|csv|json", "form of the results (default: table)"},
                  {"quiet", "", "show no progress and no notices"},
                  {"help", "", "show this help"}})};
}

OptionGroup data_options() { return {"Reading DATA", options_of_reading()}; }
OptionGroup split_options() { return {"Splitting DATA", options_of_splitting()}; }

void bad_call(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

Call::Call(const Command& command, std::span<const std::string> words)
    : OptionValues{command.options()} {
  for (const po::option& given : parse(command.options(), words)) {
    const std::string value = given.value.empty() ? "" : given.value.front();
    if (given.string_key.empty()) {
      arguments_.push_back(value);
    } else {
      add(given.string_key, value);
    }
  }
  check_arguments(command, arguments_);

  context_ = to_context(*this);
  if (has("memory")) limit_whole_process(context_);
  if (!has("quiet") && is_root_rank()) {
    context_.progress = show_progress;
    context_.notice = [](const Message& message) { print_message(with_flags(message)); };
  }
  if (Cluster* const cluster = job_cluster()) cluster->attach(context_);
  context_.cancelled = was_interrupted;
  context_.force = has("force");
}

Format Call::format() const {
  if (text("format") == "json") return Format::json;
  return text("format") == "csv" ? Format::csv : Format::table;
}

}  // namespace sparserec::cli
