// Separated text, split into records and fields.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sparserec {

inline constexpr std::size_t max_line_bytes = 16 << 20;
inline constexpr std::size_t max_fields = 2'000'000;
inline constexpr std::size_t max_id_bytes = 1024;

enum class Separator : char {
  none = '\n',
  double_colon = ':',  ///< MovieLens's "::", which has no quoting.
  tab = '\t',
  semicolon = ';',
  comma = ',',
  pipe = '|',
  spaces = ' ',  ///< Any run of spaces and tabs.
};

/// A line's fields, without their quotes and the spaces around them.
struct Record {
  std::vector<std::string_view> fields;
  std::string_view source;
  std::uint64_t line = 0;       ///< From 1.
  std::uint64_t last_line = 0;  ///< Later than `line` if a quoted field holds a line end.

  /// Empty past the last field.
  std::string_view operator[](std::size_t field) const {
    return field < fields.size() ? fields[field] : std::string_view();
  }
  /// Up to the last field that is not empty.
  std::size_t width() const {
    std::size_t count = fields.size();
    while (count > 0 && fields[count - 1].empty()) --count;
    return count;
  }

  /// Throws if the field is empty or too long, or holds a line end. `role` is "user" or "item".
  std::string_view id(std::size_t field, std::string_view role) const {
    const std::string_view text = (*this)[field];
    if (text.empty() || text.size() > max_id_bytes || last_line != line) check_id(field, role);
    return text;
  }

  /// Throw `ErrorCode::bad_data` with the file, the line and the field.
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail(std::size_t field, std::string_view problem) const;

 private:
  void check_id(std::size_t field, std::string_view role) const;
};

/// In quotes, and shortened to fit a message.
std::string excerpt(std::string_view text);

/// The records of a piece of text, one at a time. Their fields last as long as this does.
class alignas(64) Records {
 public:
  Records() = default;
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;

  void assign(std::string_view text, Separator separator, std::string_view source,
              std::uint64_t first_line);
  void number_from(std::uint64_t first_line) { record_.last_line = first_line - 1; }
  /// Null at the end. It passes over blank lines, but not over lines of empty fields.
  const Record* next();

 private:
  void split_line();
  char* skip_padding(char* at) const;
  char* find_field_end(char* at) const;
  char* take_plain(char* at);
  char* take_quoted(char* at);

  std::string text_;
  char* at_ = nullptr;
  char* end_ = nullptr;
  Separator separator_ = Separator::none;
  Record record_;
};

/// The length of the whole records at the start of a text that goes on.
std::size_t whole_records(std::string_view text, Separator separator);

}  // namespace sparserec
