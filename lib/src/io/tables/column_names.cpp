#include "io/tables/column_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/strings.hpp"
#include "data/time.hpp"
#include "io/tables/fields.hpp"

namespace sparserec {
namespace {

struct Vocabulary {
  Role role;
  std::string_view names;  ///< Each between spaces.
  int certainty;
};

constexpr int sure = 4;

constexpr std::array<Vocabulary, 15> vocabularies{{
    {Role::user, " user uid ", sure},
    {Role::user, " customer cust client member reviewer rater visitor person account ", 2},
    {Role::user, " u session reader listener viewer player student profile playlist ", 0},
    {Role::item, " item iid asin isbn sku stockcode ", sure},
    {Role::item,
     " movie film product book artist song track album game anime joke article business recipe "
     "video venue location place restaurant course app beer show dish ",
     2},
    {Role::item, " i title ", 0},
    {Role::item, " content news post ", -1},
    {Role::rating, " rating ratings ", sure},
    {Role::rating, " r score stars star overall grade vote rate value preference ", 2},
    {Role::count,
     " count counts weight plays play playcount listens listencount clicks click clicked views "
     "purchases quantity qty visits checkins frequency freq confidence interactions hours "
     "playtime ",
     2},
    {Role::time, " timestamp ", sure},
    {Role::time,
     " time datetime ts unixtime epoch ratedat createdat eventtime eventts unixreviewtime "
     "ordertime purchasetime occurredat orderedat purchasedat ",
     2},
    {Role::time, " t date ", 1},
    {Role::event,
     " eventtype eventname actiontype behaviortype behaviourtype interactiontype activitytype ", 2},
    {Role::event, " event action behavior behaviour interaction activity ", 0},
}};

/// Words that tell a role from inside a longer name, such as "Book-Rating" or "review_date".
constexpr std::array<Vocabulary, 3> parts{{
    {Role::rating, " rating stars score ", 0},
    {Role::count, " count plays clicks views purchases ", 0},
    {Role::time, " timestamp date ", 0},
}};

bool is_listed(std::string_view list, std::string_view word) {
  return list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

std::optional<NamedRole> look_up(std::span<const Vocabulary> lists, std::string_view word) {
  for (const Vocabulary& list : lists) {
    if (is_listed(list.names, word)) return NamedRole{list.role, list.certainty};
  }
  return std::nullopt;
}

bool is_id(Role role) { return role == Role::user || role == Role::item; }

/// The role that any word of the name tells. Words end at punctuation and before capitals.
std::optional<NamedRole> role_of_a_word(std::string_view name) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::optional<NamedRole> found;
  for (std::size_t start = 0; start < name.size();) {
    std::size_t end = start;
    while (end < name.size() && is_upper(name[end])) ++end;
    while (end < name.size() && is_lower(name[end])) ++end;
    const std::string word = ascii_lower(name.substr(start, end - start));
    if (is_listed(" average avg mean id ", word)) return std::nullopt;
    if (const auto role = look_up(parts, word)) found = role;
    start = std::max(end, start + 1);
  }
  return found;
}

}  // namespace

std::string_view name_of(Role role) {
  constexpr std::array names{"user", "item", "rating", "count", "time", "event"};
  return names[static_cast<std::size_t>(role)];
}

std::string plain_column_name(std::string_view name) {
  std::string plain = ascii_lower(name);
  std::erase_if(plain, [](unsigned char c) {
    return c < 0x80 && (c < 'a' || c > 'z') && (c < '0' || c > '9');
  });
  return plain;
}

// NOLINTNEXTLINE(misc-no-recursion): once, on a name without dots.
std::optional<NamedRole> role_of(std::string_view name) {
  // A type or a unit may follow: "user_id:token", "Rating (1-5)".
  const std::string plain = plain_column_name(name.substr(0, name.find_first_of(":([")));
  if (const auto named = look_up(vocabularies, plain)) return named;
  for (const std::string_view suffix :
       {"id", "idx", "index", "key", "no", "number", "code", "name", "title", "s"}) {
    if (!plain.ends_with(suffix) || plain.size() < suffix.size() + 3) continue;
    auto named = look_up(vocabularies, plain.substr(0, plain.size() - suffix.size()));
    if (!named || !is_id(named->role)) continue;
    named->certainty += suffix == "name" || suffix == "title" || suffix == "s" ? -1 : sure;
    return named;
  }
  if (const auto named = role_of_a_word(name)) return named;
  // A member of a nested object may do without its path: "properties.product_id".
  const std::size_t dot = name.rfind('.');
  auto member = dot == npos ? std::nullopt : role_of(name.substr(dot + 1));
  if (!member || member->certainty < 2 || member->role == Role::rating) return std::nullopt;
  member->certainty -= 1;
  return member;
}

std::vector<std::size_t> find_role(const Record& header, Role role,
                                   FunctionRef<bool(std::size_t)> is_free) {
  std::vector<std::size_t> surest;
  int certainty = std::numeric_limits<int>::min();
  for (std::size_t field = 0; field < header.fields.size(); ++field) {
    const std::optional<NamedRole> named = role_of(header[field]);
    if (!named || named->role != role || named->certainty < certainty || !is_free(field)) continue;
    if (named->certainty > certainty) surest.clear();
    surest.push_back(field);
    certainty = named->certainty;
  }
  return surest;
}

std::optional<std::size_t> find_role(const Record& header, Role role) {
  const std::vector<std::size_t> surest = find_role(header, role, [](std::size_t) { return true; });
  return surest.empty() ? std::nullopt : std::optional(surest.front());
}

std::optional<std::size_t> find_column(const Record* header, std::string_view name_or_number) {
  const std::string plain = plain_column_name(name_or_number);
  if (header != nullptr && !plain.empty()) {
    auto found = std::ranges::find(header->fields, name_or_number);
    if (found == header->fields.end()) {
      found = std::ranges::find(header->fields, plain, plain_column_name);
    }
    if (found != header->fields.end()) return found - header->fields.begin();
  }
  const double number = parse_number(name_or_number).value_or(0);
  if (number < 1 || number > max_fields || number != std::floor(number)) return std::nullopt;
  return static_cast<std::size_t>(number) - 1;
}

bool is_header(Sample sample) {
  if (sample.empty() || std::ranges::any_of(sample.front().fields, is_number)) return false;
  const Record& first = sample.front();
  const Sample rest = sample.subspan(1);
  std::size_t names = 0;
  for (std::size_t field = 0; field < first.fields.size(); ++field) {
    if (is_placeholder(first[field])) continue;
    if (parse_time(first[field])) return false;
    const std::optional<NamedRole> named = role_of(first[field]);
    const bool is_word =
        std::ranges::none_of(first[field], [](char c) { return c >= '0' && c <= '9'; });
    if (named && named->certainty >= sure && is_word) return true;
    if (named && is_word && named->certainty >= 0 && named->role != Role::event && ++names == 2)
      return true;
    // Ids mix words and numbers, as ISBNs do, so a name above them has no digit.
    const auto has_number = [&](const Record& row) { return is_number(row[field]); };
    const std::size_t numbers = std::ranges::count_if(rest, has_number);
    const auto is_filled = [&](const Record& row) { return !is_placeholder(row[field]); };
    const std::size_t filled = std::ranges::count_if(rest, is_filled);
    if (numbers > 0 && 10 * numbers >= 9 * filled && (is_word || named)) return true;
  }
  return false;
}

void refuse_rows_above(Sample sample, std::size_t place) {
  const auto filled = [](const Record& row) {
    return row.fields.size() - std::ranges::count(row.fields, std::string_view());
  };
  const Record& header = sample[place];
  for (const Record& row : sample.first(place)) {
    if (filled(row) < filled(header) || leading_comments({&row, 1}) == 1) continue;
    row.fail(
        fmt::format("this row stands above the header in line {}. Move it below; or give "
                    "⟦skip_lines={}⟧ if it is a title, or ⟦header=no⟧ if both are data",
                    header.line, header.line - 1));
  }
}

bool is_event_word(std::string_view text) {
  return is_listed(
      " view viewed pageview pv viewitem productview detail impression shown click clicked cart "
      "addtocart addcart removefromcart checkout purchase purchased buy bought order sale "
      "transaction return refund fav favorite favourite wishlist bookmark share follow comment "
      "play listen watch skip download install search complete completed shipped delivered "
      "cancelled canceled returned refunded ",
      plain_column_name(text));
}

bool names_other_number(std::string_view name) {
  const std::string plain = plain_column_name(name);
  constexpr std::array endings{"id",      "price",    "cost",      "revenue",   "discount",
                               "tax",     "latitude", "longitude", "invoiceno", "ordernumber",
                               "orderno", "code",     "category"};
  return is_listed(" index invoice year month day hour week weekday age zip lat lon lng ", plain) ||
         std::ranges::any_of(endings, [&](const char* ending) { return plain.ends_with(ending); });
}

bool is_totals_label(std::string_view text) {
  return is_listed(" total totals grandtotal subtotal sum average ", plain_column_name(text));
}

std::size_t leading_comments(Sample sample) {
  const auto is_comment = [](const Record& row) {
    const std::string_view text = row[0];
    if (!text.starts_with('#') && !text.starts_with('%')) return false;
    return text.size() == 1 || text[1] == ' ' || text[1] == text[0] || row.width() == 1;
  };
  return std::ranges::find_if_not(sample, is_comment) - sample.begin();
}

}  // namespace sparserec
