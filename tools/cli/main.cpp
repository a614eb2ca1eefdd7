#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <new>

#include "command.hpp"
#include "help.hpp"
#include "job.hpp"
#include "sparserec/build_info.hpp"
#include "sparserec/error.hpp"
#include "sparserec/parameter.hpp"
#include "terminal.hpp"

namespace sparserec::cli {
namespace {

bool is_help(const std::string& word) { return word == "--help" || word == "-h"; }

void require_cluster_support(const Command& command) {
  const std::string& name = command.name;
  if (job_cluster() == nullptr || name == "train" || name == "evaluate" || name == "svd") return;
  throw Error(ErrorCode::unsupported,
              fmt::format("{} runs on one machine. Run it without mpirun, which is for train, "
                          "evaluate and svd",
                          name));
}

void dispatch(std::span<const std::string> words) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) bad_call("give a command. 'sparserec --help' lists them.");
  const bool starts_with_help = is_help(words[0]) || words[0] == "help";
  if (starts_with_help) words = words.subspan(1);
  if (words.empty() || (starts_with_help && words[0].starts_with('-')))
    return print_overview(commands);
  if (words[0] == "--version") {
    return print_line(fmt::format("sparserec {} ({})", version(), instruction_set()));
  }

  const bool wants_help = starts_with_help || std::ranges::any_of(words, is_help);
  const std::string two_words = words[0] + " " + (words.size() > 1 ? words[1] : "");
  std::vector<Command> family;
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == words[0] || command.name == two_words) {
      if (wants_help) return print_help(command);
      require_cluster_support(command);
      return command.run(Call(command, words.subspan(command.name == words[0] ? 1 : 2)));
    }
    if (command.name.starts_with(words[0] + " ")) family.push_back(command);
    names.push_back(command.name);
  }
  if (wants_help && !family.empty()) return print_overview(family);
  bad_call(fmt::format("{} command '{}'.{} 'sparserec --help' lists them.",
                       family.empty() ? "unknown" : "incomplete", words[0],
                       did_you_mean(words[0], names)));
}

int exit_status(ErrorCode code) {
  if (code == ErrorCode::cancelled) return 130;
  return code == ErrorCode::invalid_argument ? 2 : 1;
}

std::optional<Error> run(std::span<const std::string> words) {
  try {
    catch_interrupts();
    const char* const chosen = std::getenv("SPARSEREC_INSTRUCTION_SET");
    if (chosen != nullptr && *chosen != '\0') use_instruction_set(chosen);
    join_job();
    dispatch(words);
    finish_output();
    return std::nullopt;
  } catch (const Error& error) {
    // Ctrl-C ends a wait for input with an error of reading.
    return was_interrupted() ? Error(ErrorCode::cancelled, "cancelled") : error;
  } catch (const std::bad_alloc&) {
    return Error(ErrorCode::out_of_memory, "out of memory");
  } catch (const std::exception& error) {
    return Error(ErrorCode::io, error.what());
  }
}

}  // namespace
}  // namespace sparserec::cli

int main(int argc, char** argv) {
  using namespace sparserec::cli;
  const auto failure = leave_job(run(std::vector<std::string>(argv + 1, argv + argc)));
  if (!failure) return 0;
  print_message(with_flags(failure->message()));
  return exit_status(failure->code());
}
