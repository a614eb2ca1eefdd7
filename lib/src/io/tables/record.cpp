#include "io/tables/record.hpp"

#include <map>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {

std::string Record::place() const {
  return line == 0 ? std::string(source) : fmt::format("{}, {} {}", source, unit, line);
}

void Record::fail(std::string_view problem) const {
  sparserec::fail(ErrorCode::bad_data, "{}: {}", place(), problem);
}

void Record::fail(std::size_t field, std::string_view problem) const {
  sparserec::fail(ErrorCode::bad_data, "{}, field {}: {}", place(), field + 1, problem);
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
  if (text.find_first_of("\r\n") != npos) {
    fail(field, fmt::format("the {} runs over a line end. Check the quotes", role));
  }
}

std::string excerpt(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 60);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80)
    --size;  // Whole characters.
  return fmt::format("'{}{}'", text.substr(0, size), size < text.size() ? "..." : "");
}

std::string list_fields(const Record& row, std::size_t most) {
  std::vector<std::string> fields;
  for (std::size_t field = 0; field < std::min(row.width(), most); ++field) {
    fields.push_back(excerpt(row[field]));
  }
  return join(fields, ", ") + (row.width() > most ? " and more" : "");
}

std::string as_typed(std::string_view text) {
  if (!text.empty() && text.find_first_of(" !\"#$&'()*;<>?[\\]`{|}~") == npos)
    return std::string(text);
  return fmt::format("{0}{1}{0}", text.find('\'') == npos ? '\'' : '"', text);
}

CommonWidth common_width(Sample sample) {
  std::map<std::size_t, std::size_t> rows_by_width;
  for (const Record& row : sample) ++rows_by_width[row.width()];
  CommonWidth common;
  for (const auto& [width, rows] : rows_by_width) {
    if (rows >= common.rows) common = {width, rows};
  }
  return common;
}

void require_width(const Record& row, std::size_t width, std::string_view advice) {
  if (row.fields.size() >= width && row.width() <= width) return;
  const bool is_short = row.fields.size() < width;
  row.fail(is_short ? row.fields.size() : width,
           fmt::format("expected {} fields, and found {}. {}{}", width,
                       is_short ? row.fields.size() : row.width(),
                       is_short ? "Complete or remove it, or pass over a title with ⟦skip_lines⟧"
                                : "A field that holds the separator, as a decimal comma may, "
                                  "needs quotes",
                       advice));
}

}  // namespace sparserec
