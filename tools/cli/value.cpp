#include "value.hpp"

#include <array>
#include <charconv>
#include <nlohmann/json.hpp>

namespace sparserec::cli {
namespace {

using Json = nlohmann::ordered_json;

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

std::string to_json(const Value& value, int indent) {
  // ASCII escapes keep every control code, C1 included, off the terminal.
  return std::visit(JsonConverter{}, value.content)
      .dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace sparserec::cli
