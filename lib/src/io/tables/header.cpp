#include "io/tables/header.hpp"

#include <algorithm>

#include "io/tables/column_choices.hpp"
#include "io/tables/fields.hpp"

namespace sparserec {
namespace {

/// The first row that names a user and an item.
std::optional<std::size_t> find_named_ids(Sample sample, const ReadOptions& options) {
  const std::vector<Choice> choices = parse_choices(options.columns);
  for (std::size_t place = 0; place < std::min(sample.size(), most_title_rows); ++place) {
    const Record& row = sample[place];
    const auto has = [&](Role role) {
      const auto choice = std::ranges::find(choices, role, &Choice::role);
      if (choice != choices.end() && !is_number(choice->column)) {
        return find_column(&row, choice->column).has_value();
      }
      return find_role(row, role).has_value();
    };
    const bool is_too_narrow = row.width() < common_width(sample.subspan(place)).width;
    const bool is_remark = leading_comments({&row, 1}) == 1 &&
                           (is_too_narrow || row.width() > sample.back().fields.size());
    if (is_remark || std::ranges::any_of(row.fields, is_number)) continue;
    if (has(Role::user) && has(Role::item)) return place;
  }
  return std::nullopt;
}

/// "Item 1,Item 2", unless those are items of the baskets below too.
bool heads_baskets(Sample sample) {
  const auto is_name = [&](std::string_view field) {
    std::string word = plain_column_name(field);
    std::erase_if(word, [](char c) { return c >= '0' && c <= '9'; });
    const auto is_like_it = [&](const Record& row) {
      return plain_column_name(row[0]).starts_with(word);
    };
    return (word == "item" || word == "items" || word == "product" || word == "products") &&
           std::ranges::none_of(sample.subspan(1), is_like_it);
  };
  return sample.size() > 1 && std::ranges::all_of(sample.front().fields, is_name);
}

bool starts_with_header(Sample sample, Layout layout) {
  if (layout == Layout::baskets) return heads_baskets(sample);
  const Record& first = sample.front();
  return (layout == Layout::lists ? names_role(first[0], Role::user) : first.width() > 1) &&
         is_header(sample);
}

}  // namespace

std::optional<std::size_t> find_header(const Table& table, Layout layout,
                                       const ReadOptions& options) {
  const Sample sample = table.sample();
  if (const std::optional<bool> is_known = table.has_names())
    return *is_known ? std::optional<std::size_t>(0) : std::nullopt;
  if (options.header == false) return std::nullopt;
  if (layout == Layout::rows) {
    if (const std::optional<std::size_t> place = find_named_ids(sample, options)) return place;
  }
  const std::size_t first = leading_comments(sample);
  if (first == sample.size()) return std::nullopt;
  const bool has_header = options.header || starts_with_header(sample.subspan(first), layout);
  return has_header ? std::optional(first) : std::nullopt;
}

}  // namespace sparserec
