#pragma once

#include <filesystem>
#include <string>
#include <system_error>

#include "command.hpp"

namespace sparserec::cli {

/// The required --output, unless writing it would destroy the command's first argument.
inline std::string output_path(const Call& call) {
  std::string output = call.required("output");
  if (std::error_code absent; std::filesystem::equivalent(output, call.arguments()[0], absent)) {
    bad_call("--output would overwrite the input, " + call.arguments()[0] + ". Name another file");
  }
  return output;
}

}  // namespace sparserec::cli
