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

/// The quote that closes the one at `open`. Two in a row stand for one, and close nothing.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t quote = text.find('"', open + 1);
  while (quote != npos && text.substr(quote + 1).starts_with('"'))
    quote = text.find('"', quote + 2);
  return quote;
}

bool starts_field(std::string_view text, std::size_t at, Separator separator) {
  const std::size_t start = at;
  while (at > 0 && is_padding(text[at - 1], separator)) --at;
  if (separator == Separator::spaces && at < start) return true;
  return at == 0 || ends_field(&text[at - 1], separator);
}

}  // namespace

void Record::fail(std::string_view problem) const {
  sparserec::fail(ErrorCode::bad_data, "{}, line {}: {}", source, line, problem);
}

void Record::fail(std::size_t field, std::string_view problem) const {
  sparserec::fail(ErrorCode::bad_data, "{}, line {}, field {}: {}", source, line, field + 1,
                  problem);
}

void Record::check_id(std::size_t field, std::string_view role) const {
  const std::string_view text = (*this)[field];
  if (text.empty()) {
    fail(field,
         fmt::format("the {} is empty. If this row holds totals or a remark, remove it", role));
  }
  if (text.size() > max_id_bytes) {
    fail(field, fmt::format("the {} has {} bytes, and the limit for an id is {}", role, text.size(),
                            max_id_bytes));
  }
  if (std::ranges::any_of(text, is_line_end)) {
    fail(field, fmt::format("the {} runs over a line end. Check the quotes", role));
  }
}

std::string excerpt(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 60);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80)
    --size;  // Whole characters.
  return fmt::format("'{}{}'", text.substr(0, size), size < text.size() ? "..." : "");
}

void Records::assign(std::string_view text, Separator separator, std::string_view source,
                     std::uint64_t first_line) {
  // The padding ends the last line, and lets a search read a word at a time.
  constexpr std::size_t padding = 2 * sizeof(std::uint64_t);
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
  const std::size_t close = closing_quote({at, end_}, 0);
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
  for (const char* from = first; from < at + close; from += *from == '"' ? 2 : 1) {
    has_line_end |= is_line_end(*from);
    *last++ = *from;
  }
  record_.fields.push_back(without_guard({first, last}));
  if (has_line_end) record_.last_line += count_line_ends(record_.fields.back());
  return end;
}

inline void Records::split_line() {
  const bool has_quoting = separator_ != Separator::double_colon;
  char* at = skip_padding(at_);
  for (;;) {
    at = *at == '"' && has_quoting ? take_quoted(at) : take_plain(at);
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
    const std::size_t quote = separator == Separator::double_colon ? npos : text.find('"', at);
    std::size_t end = std::min(quote, text.size());
    while (end > at && !is_line_end(text[end - 1])) --end;
    if (end > at) whole = end;
    if (quote == npos) return whole;
    const std::size_t last =
        starts_field(text, quote, separator) ? closing_quote(text, quote) : quote;
    if (last == npos) return whole;
    at = last + 1;
  }
}

}  // namespace sparserec
