// Separated text, split into records and fields.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/tables/table.hpp"

namespace sparserec {

enum class Separator : char {
  none = '\n',
  json = '\r',         ///< Whole lines, in which quotes are left alone.
  double_colon = ':',  ///< MovieLens's "::", which has no quoting.
  tab = '\t',
  semicolon = ';',
  comma = ',',
  pipe = '|',
  control_a = '\x01',  ///< Hive's default.
  spaces = ' ',        ///< Any run of spaces and tabs.
};

/// The records of a piece of text, one at a time. Their fields last as long as this does.
class alignas(64) Records final : public Piece {
 public:
  /// So many bytes may be read past the end of any field.
  static constexpr std::size_t padding = 64;

  void assign(std::string_view text, Separator separator, std::string_view source,
              std::uint64_t first_line);
  void number_from(std::uint64_t first_line) { record_.last_line = first_line - 1; }
  /// Null at the end. It passes over blank lines, but not over lines of empty fields.
  const Record* next() override;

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
/// The same, where no quote can hold a line end.
inline std::size_t whole_lines(std::string_view text) {
  return whole_records(text, Separator::json);
}

}  // namespace sparserec
