#include "sparserec/workbench/value.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "io/tables/formulas.hpp"
#include "workbench/json.hpp"

namespace sparserec::workbench {
namespace {

struct JsonConverter {
  Json operator()(std::monostate /*null*/) const { return nullptr; }
  Json operator()(const auto& scalar) const { return scalar; }
  Json operator()(const List& list) const {
    Json array = Json::array();
    for (const Value& value : list) array.push_back(std::visit(*this, value.content));
    return array;
  }
  Json operator()(const Record& record) const {
    Json object = Json::object();
    for (const auto& [key, value] : record) object[key] = std::visit(*this, value.content);
    return object;
  }
};

std::string csv_cell(const Value& value) {
  if (std::holds_alternative<std::monostate>(value.content)) return "";
  const auto* const text = std::get_if<std::string>(&value.content);
  if (text == nullptr) return to_json(value, -1);
  std::string cell;
  append_quoted(cell, printable(*text, /*keeps_tabs=*/true));
  return cell;
}

}  // namespace

Value::Value(float number) {
  std::array<char, 32> digits{};
  const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  std::from_chars(digits.data(), end, content.emplace<double>());
}

Value::Value(List list) : content(std::move(list)) {}
Value::Value(Record record) : content(std::move(record)) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

Value number_or_null(double number) { return std::isnan(number) ? Value() : Value(number); }

std::string to_json(const Value& value, int indent) {
  // ASCII escapes keep every control code, C1 included, off the terminal.
  return std::visit(JsonConverter{}, value.content)
      .dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string csv_line(const List& cells) {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) line += (i == 0 ? "" : ",") + csv_cell(cells[i]);
  return line + '\n';
}

}  // namespace sparserec::workbench
