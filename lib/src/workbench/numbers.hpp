#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace sparserec::workbench {

/// The number that the whole text spells, if the type can hold it.
template <class Number>
std::optional<Number> parse_as(std::string_view text) {
  Number number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole_text = error == std::errc() && stop == text.data() + text.size();
  return is_whole_text ? std::optional(number) : std::nullopt;
}

}  // namespace sparserec::workbench
