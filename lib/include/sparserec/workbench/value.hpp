// Results as plain values, and as JSON and CSV. Whatever the format, users' text stays text.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)
namespace sparserec::workbench {

struct Value;
using List = std::vector<Value>;
using Record = std::vector<std::pair<std::string, Value>>;

/// A result before it takes a format. Text and numbers stay apart, so that text can be guarded.
struct Value {
  Value() = default;
  Value(bool flag) : content(flag) {}
  template <std::signed_integral Integer>
  Value(Integer number) : content(std::int64_t{number}) {}
  template <std::unsigned_integral Integer>
  Value(Integer number) : content(std::uint64_t{number}) {}
  Value(double number) : content(number) {}
  /// Keeps the digits that a float has: 0.1, not 0.10000000149.
  Value(float number);
  Value(std::string text) : content(std::move(text)) {}
  Value(std::string_view text) : content(std::string(text)) {}
  Value(const char* text) : content(std::string(text)) {}
  Value(List list);
  Value(Record record);
  template <class T>
  Value(const std::vector<T>& values) : Value(List(values.begin(), values.end())) {}
  template <class T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}

  // Out of line: expanding the variant at every use is slow to compile.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, List, Record>
      content;
};

/// A List or a Record, and then more.
template <class Entry>
std::vector<Entry> joined(std::vector<Entry> first, const std::vector<Entry>& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

/// Null for NaN, such as a bound of an interval over one user.
Value number_or_null(double number);

/// An indent of -1 puts it on one line.
std::string to_json(const Value& value, int indent = 2);

/// One line of CSV. Text is quoted, and marked with an apostrophe where a spreadsheet would run it.
std::string csv_line(const List& cells);

/// Text that a terminal shows and does not obey: control codes and invalid bytes become escapes.
std::string printable(std::string_view text, bool keeps_tabs = false);

/// The columns that printable text takes.
std::size_t display_width(std::string_view text);

}  // namespace sparserec::workbench
#pragma GCC visibility pop
