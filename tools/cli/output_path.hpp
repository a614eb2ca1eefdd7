#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>

#include "command.hpp"
#include "sparserec/model.hpp"

namespace sparserec::cli {

/// Ends the run if writing `output` would destroy the command's first argument.
inline void require_not_input(const Call& call, const std::filesystem::path& output) {
  if (std::error_code absent; equivalent(output, call.arguments()[0], absent)) {
    bad_call("--output would overwrite the input, " + call.arguments()[0] + ". Name another");
  }
}

/// Whether `file` exists, at any depth, in `folder`.
inline bool lies_in(const std::filesystem::path& file, const std::filesystem::path& folder) {
  std::error_code absent;
  const std::filesystem::path outer = canonical(folder, absent);
  const std::filesystem::path inner = canonical(file, absent);
  return is_directory(outer, absent) && is_regular_file(inner, absent) &&
         std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

/// The required --output. It may not replace the first argument nor, if that is a folder, any file
/// in it but an earlier model or index.
inline std::string output_path(const Call& call) {
  std::string output = call.required("output");
  require_not_input(call, output);
  if (lies_in(output, call.arguments()[0]) && !is_model_file(output)) {
    bad_call("--output would overwrite " + output + ", which is among the input. Name another");
  }
  return output;
}

}  // namespace sparserec::cli
