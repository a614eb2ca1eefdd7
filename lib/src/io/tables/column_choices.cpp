#include "io/tables/column_choices.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

bool is_gap(std::string_view term) { return term.empty() || term == "-" || term == "_"; }

std::optional<Role> parse_role(std::string_view term) {
  const std::string word = ascii_lower(trim(term));
  if (word == "value") return Role::rating;
  if (word == "timestamp") return Role::time;
  for (const Role role :
       {Role::user, Role::item, Role::rating, Role::count, Role::time, Role::event}) {
    if (word == name_of(role)) return role;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Choice> parse_choices(const std::string& text) {
  std::vector<Choice> choices;
  if (text.empty()) return choices;
  const std::vector<std::string_view> terms = mapped(split_at(text, ','), trim);
  const bool are_roles = std::ranges::all_of(
      terms, [](std::string_view term) { return is_gap(term) || parse_role(term); });
  constexpr std::array usual_order{Role::user, Role::item, Role::rating, Role::time};
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const std::size_t equals = terms[i].find('=');
    const std::optional<Role> role = parse_role(terms[i].substr(0, equals));
    std::string_view column = trim(terms[i].substr(equals + 1));
    if (are_roles) {
      if (role) choices.push_back({*role, std::to_string(i + 1), true});
    } else if (equals != std::string_view::npos && role) {
      const bool is_as_is = column.ends_with(as_is_suffix);
      if (is_as_is) column.remove_suffix(as_is_suffix.size());
      choices.push_back({*role, std::string(is_gap(column) ? "" : column), false, is_as_is});
    } else if (text.find('=') == std::string::npos && i < usual_order.size()) {
      const bool is_count = usual_order[i] == Role::rating && names_role(column, Role::count);
      choices.push_back(
          {is_count ? Role::count : usual_order[i], std::string(is_gap(column) ? "" : column)});
    } else {
      fail(ErrorCode::invalid_argument,
           "⟦columns⟧: cannot use '{}'. The roles are user, item, rating, count, time and event: "
           "list "
           "them in the file's order (item,user,-,rating), or name columns (user=2,item=sku)",
           terms[i]);
    }
  }
  return choices;
}

std::string amended_columns(std::string_view terms, Role role, std::string_view column) {
  std::string text;
  for (const std::string_view term : split_at(terms, ',')) {
    const std::optional<Role> own = parse_role(term.substr(0, term.find('=')));
    if (own && !share_a_column(*own, role)) text.append(term).append(",");
  }
  return fmt::format("⟦columns={}⟧", as_typed(fmt::format("{}{}={}", text, name_of(role), column)));
}

}  // namespace sparserec
