#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sparserec {

inline constexpr std::size_t npos = std::string_view::npos;

/// Without leading and trailing spaces and tabs.
std::string_view trim(std::string_view text);

/// With A to Z in lower case.
std::string ascii_lower(std::string_view text);

/// The parts between separators, empty ones too.
std::vector<std::string_view> split_at(std::string_view text, char separator);

std::string join(std::span<const std::string> parts, std::string_view separator);

/// The finite number that the whole text spells, in any locale.
std::optional<double> parse_number(std::string_view text);

/// Insertions, deletions, substitutions and swaps of neighbours that turn one text into the other.
std::size_t edit_distance(std::string_view a, std::string_view b);

}  // namespace sparserec
