#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace sparserec::workbench {

/// An environment variable that is set and not empty.
inline std::optional<std::string> environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

}  // namespace sparserec::workbench
