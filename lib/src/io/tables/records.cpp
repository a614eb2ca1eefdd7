#include "io/tables/records.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "io/sources/text_source.hpp"
#include "io/tables/formulas.hpp"

namespace sparserec {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

bool is_padding(char c, Separator separator) {
  return c == ' ' || (c == '\t' && separator != Separator::tab);
}

bool ends_field(const char* at, Separator separator) {
  if (*at == static_cast<char>(separator)) {
    return separator != Separator::double_colon || at[1] == ':';
  }
  return is_line_end(*at) || (*at == '\t' && separator == Separator::spaces);
}

/// How many of the next 8 bytes come before the first that is `symbol`, a tab or a line end, or
/// some other control code. Subtraction borrows the top bit of each byte that is below the bound.
std::size_t ordinary_bytes(const char* at, char symbol) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t ones = 0x0101010101010101;
  const auto below = [](std::uint64_t bytes, std::uint64_t bound) {
    return (bytes - bound * ones) & ~bytes & 0x80 * ones;
  };
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return std::countr_zero(below(word ^ symbol * ones, 1) | below(word, '\r' + 1)) / 8;
}

bool has_quoting(Separator separator) {
  return separator != Separator::double_colon && separator != Separator::json;
}

struct Closing {
  std::size_t quote = npos;
  bool has_backslashes = false;  ///< Quotes inside are written \" and not "".
};

/// Within one line, if a quote in the field is escaped as Spark and MySQL do it.
std::size_t closing_after_backslashes(std::string_view text, std::size_t open) {
  bool has_escape = false;
  for (std::size_t at = open + 1; at < text.size() && !is_line_end(text[at]); ++at) {
    if (text[at] == '"') return has_escape ? at : npos;
    const bool is_quote = text.substr(at).starts_with("\\\"");
    has_escape |= is_quote;
    if (is_quote || text.substr(at).starts_with("\\\\")) ++at;
  }
  return npos;
}

/// The quote that closes the one at `open`. Two in a row stand for one, and close nothing. Where
/// that ends no field on the same line, backslashes may.
Closing closing_quote(std::string_view text, std::size_t open, Separator separator) {
  std::size_t quote = text.find('"', open + 1);
  const bool follows_backslash = quote != npos && text[quote - 1] == '\\';
  while (quote != npos && text.substr(quote + 1).starts_with('"'))
    quote = text.find('"', quote + 2);
  if (!follows_backslash) return {quote};
  const auto ends_field_on_line = [&](std::size_t at) {
    return at < text.find_first_of("\r\n", open) &&
           (at + 1 == text.size() || ends_field(&text[at + 1], separator));
  };
  const std::size_t escaped = closing_after_backslashes(text, open);
  const bool is_escaped = !ends_field_on_line(quote) && ends_field_on_line(escaped);
  return {is_escaped ? escaped : quote, is_escaped};
}

bool starts_field(std::string_view text, std::size_t at, Separator separator) {
  const std::size_t start = at;
  while (at > 0 && is_padding(text[at - 1], separator)) --at;
  if (separator == Separator::spaces && at < start) return true;
  return at == 0 || ends_field(&text[at - 1], separator);
}

}  // namespace

void Records::assign(std::string_view text, Separator separator, std::string_view source,
                     std::uint64_t first_line) {
  // The padding ends the last line, and lets a search read a word at a time.
  text_.reserve(text.size() + padding);
  text_.assign(text).append(padding, '\n');
  at_ = text_.data();
  end_ = at_ + text.size();
  separator_ = separator;
  record_.source = source;
  number_from(first_line);
}

inline char* Records::skip_padding(char* at) const {
  while (is_padding(*at, separator_)) ++at;
  return at;
}

inline char* Records::find_field_end(char* at) const {
  for (;;) {
    const std::size_t count = ordinary_bytes(at, static_cast<char>(separator_));
    at += count;
    if (ends_field(at, separator_)) return at;
    if (count < 8) ++at;
  }
}

inline char* Records::take_plain(char* at) {
  char* const end = find_field_end(at);
  const char* last = end;
  while (last > at && is_padding(last[-1], separator_)) --last;
  record_.fields.emplace_back(at, last - at);
  return end;
}

char* Records::take_quoted(char* at) {
  const auto [close, has_backslashes] = closing_quote({at, end_}, 0, separator_);
  if (close == npos) record_.fail(record_.fields.size(), "the quote that opens here never closes");
  char* const after = at + close + 1;
  char* const end = separator_ == Separator::spaces ? after : skip_padding(after);
  if (!ends_field(end, separator_)) {
    // The quotes are part of the text, as in: "Weird Al" Yankovic.
    if (find_field_end(at) >= after) return take_plain(at);
    record_.fail(record_.fields.size(),
                 "text follows the closing quote. A quote inside quotes is written twice");
  }
  char* const first = at + 1;
  char* last = first;
  bool has_line_end = false;
  for (const char* from = first; from < at + close; ++from) {
    if (has_backslashes ? *from == '\\' && (from[1] == '"' || from[1] == '\\') : *from == '"')
      ++from;
    has_line_end |= is_line_end(*from);
    *last++ = *from;
  }
  record_.fields.push_back(without_guard({first, last}));
  if (has_line_end) record_.last_line += count_line_ends(record_.fields.back());
  return end;
}

inline void Records::split_line() {
  const bool may_quote = has_quoting(separator_);
  char* at = skip_padding(at_);
  for (;;) {
    at = *at == '"' && may_quote ? take_quoted(at) : take_plain(at);
    if (is_line_end(*at)) break;
    at = skip_padding(at + (separator_ == Separator::double_colon ? 2 : 1));
    if (separator_ == Separator::spaces && is_line_end(*at)) break;
    if (record_.fields.size() == max_fields) {
      record_.fail(fmt::format("the line has more fields than the limit of {}", max_fields));
    }
  }
  at_ = at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

const Record* Records::next() {
  while (at_ < end_) {
    record_.line = ++record_.last_line;
    record_.fields.clear();
    split_line();
    if (record_.fields.size() > 1 || !record_.fields.front().empty()) return &record_;
  }
  return nullptr;
}

std::size_t whole_records(std::string_view text, Separator separator) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // Its LF may be still to come.
  std::size_t whole = 0;
  for (std::size_t at = 0;;) {
    const std::size_t quote = has_quoting(separator) ? text.find('"', at) : npos;
    std::size_t end = std::min(quote, text.size());
    while (end > at && !is_line_end(text[end - 1])) --end;
    if (end > at) whole = end;
    if (quote == npos) return whole;
    const std::size_t last =
        starts_field(text, quote, separator) ? closing_quote(text, quote, separator).quote : quote;
    if (last == npos) return whole;
    at = last + 1;
  }
}

}  // namespace sparserec
