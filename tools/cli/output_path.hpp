// What the commands that write files share.
#pragma once

#include <filesystem>
#include <string>
#include <system_error>

#include "command.hpp"

namespace sparserec::cli {

inline Option force_option() {
  return {"force", "", "overwrite a file that is not an earlier output of this kind"};
}

/// Ends the run if writing `output` would destroy one of the command's arguments.
inline void require_not_input(const Call& call, const std::filesystem::path& output) {
  for (const std::string& input : call.arguments()) {
    if (std::error_code absent; equivalent(output, input == "-" ? "/dev/stdin" : input, absent)) {
      bad_call("--output would overwrite the input, " + input + ". Name another");
    }
  }
}

/// The required --output, which even --force does not let be an input.
inline std::string output_path(const Call& call) {
  std::string output = call.required("output");
  require_not_input(call, output);
  return output;
}

inline bool writes_to_standard_output(const Call& call) {
  std::error_code absent;
  const std::filesystem::path output = call.required("output");
  return output == "/dev/stdout" || equivalent(output, "/dev/stdout", absent);
}

/// Prints what was written, unless that would land in the output itself.
inline void print_written(const Call& call, const Record& record) {
  if (!writes_to_standard_output(call)) print_record(call.format(), record);
}

}  // namespace sparserec::cli
