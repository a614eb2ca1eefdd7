#pragma once

#include <algorithm>
#include <string_view>

namespace sparserec {

/// Removes the first line from a text, and returns it without its end: LF, CR LF or CR.
inline std::string_view take_line(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

}  // namespace sparserec
