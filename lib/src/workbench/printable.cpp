#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

#include "data/text/tokens.hpp"
#include "sparserec/workbench/value.hpp"

namespace sparserec::workbench {
namespace {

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
