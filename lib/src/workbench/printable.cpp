#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

#include "sparserec/workbench/value.hpp"

namespace sparserec::workbench {
namespace {

/// Calls `visit(code point, its bytes)`; an invalid byte has the code point -1.
template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = -1;
    const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto size = std::max<utf8proc_ssize_t>(1, utf8proc_iterate(bytes, text.size(), &code));
    visit(code, text.substr(0, size));
    text.remove_prefix(size);
  }
}

bool is_control(utf8proc_int32_t code) {
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return reorders || utf8proc_category(code) == UTF8PROC_CATEGORY_CC;
}

}  // namespace

std::string printable(std::string_view text, bool keeps_tabs) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string shown;
  for_each_character(text, [&](utf8proc_int32_t code, std::string_view bytes) {
    if ((code >= 0 && !is_control(code)) || (code == '\t' && keeps_tabs)) {
      shown += bytes;
      return;
    }
    for (const unsigned char byte : bytes) shown += fmt::format("\\x{:02x}", byte);
  });
  return shown;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for_each_character(text, [&](utf8proc_int32_t code, std::string_view /*bytes*/) {
    width += utf8proc_charwidth(code);
  });
  return width;
}

}  // namespace sparserec::workbench
