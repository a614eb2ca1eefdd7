// A spreadsheet runs a cell that starts with =, +, - or @. In our CSV such text stands in quotes
// and behind an apostrophe, which our reader takes off again.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace sparserec {

/// Whether a spreadsheet would run the text, or the text is such a one behind apostrophes. A plain
/// number, signed or not, is no formula.
inline bool needs_guard(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (text.empty() || std::string_view("=+-@").find(text[0]) == text.npos) return false;
  const bool has_sign = text[0] == '+' || text[0] == '-';
  text.remove_prefix(1);
  const bool is_number = text.find_first_not_of("0123456789.") == text.npos &&
                         std::ranges::count(text, '.') <= 1 &&
                         text.find_first_not_of('.') != text.npos;
  return !(has_sign && is_number);
}

/// Takes off the apostrophe that append_quoted puts on.
inline std::string_view without_guard(std::string_view text) {
  return text.starts_with('\'') && needs_guard(text) ? text.substr(1) : text;
}

inline void append_quoted(std::string& line, std::string_view text) {
  line += needs_guard(text) ? "\"'" : "\"";
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

}  // namespace sparserec
