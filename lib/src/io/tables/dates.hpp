// Dates as people write them. A column has one format, which its values settle between them.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/time.hpp"

namespace sparserec {

/// Reads one format. It remembers what it read last, so each thread needs a copy of its own.
class DateReader {
 public:
  /// Takes ReadOptions::time_format. The empty one is ISO 8601, or a number since 1970.
  explicit DateReader(std::string format = {});

  const std::string& format() const { return format_; }

  std::optional<Time> read(std::string_view text) {
    Time seconds = 0;  // Nearly every time is in whole seconds.
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
    const bool is_plain = error == std::errc() && stop == text.data() + text.size();
    return is_plain && format_.empty() ? seconds : read_any(text);
  }

 private:
  std::optional<Time> read_any(std::string_view text);
  std::optional<Time> read_by_pattern(const std::string& text);

  std::string format_;
  std::string pattern_;          // As the date library wants it.
  double seconds_per_unit_ = 0;  // For a number in a given unit.
  double zero_ = 0;              // 1970, in that unit.
  std::size_t last_clock_ = 0;
  std::string last_text_;
  std::optional<Time> last_time_;
};

/// The formats that a column's values have all fitted so far.
class DateFormats {
 public:
  /// A value that fits none of them changes nothing: it is an error where it is read.
  void narrow(std::string_view text);

  bool is_empty() const { return readers_.empty(); }
  bool is_settled() const { return formats().size() <= 1; }
  /// Whether several are left, which disagree about some value.
  bool is_ambiguous() const { return disagree_; }
  /// Those that are patterns, the likeliest first.
  std::vector<std::string> formats() const;
  DateReader reader() const { return is_empty() ? DateReader() : readers_.front(); }

 private:
  std::vector<DateReader> readers_;
  bool disagree_ = false;
};

}  // namespace sparserec
