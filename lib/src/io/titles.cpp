#include "io/titles.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "data/lookalikes.hpp"
#include "data/text/tokens.hpp"
#include "io/tables/records.hpp"
#include "sparserec/requests.hpp"

namespace sparserec {
namespace {

constexpr std::size_t most_shown = 5;

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == npos;
}

bool is_year(std::string_view text) { return text.size() == 4 && is_digits(text); }

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Only the letters and digits, in lower case and without accents; the text itself if it has none.
std::string fold(std::string_view text) {
  std::string folded;
  for (const auto part : std::views::split(text, '&')) {
    if (!folded.empty()) folded += "and";
    for_each_word({part.begin(), part.end()},
                  [&](std::string_view word) { folded += without_accents(word); });
  }
  std::erase(folded, '\'');
  return folded.empty() ? std::string(text) : folded;
}

/// "Haine, La" becomes "La Haine".
std::string with_article_first(std::string_view title) {
  const std::size_t comma = title.rfind(',');
  const std::string article = comma == npos ? "" : fold(title.substr(comma + 1));
  if (!is_among(article, {"the", "a", "an", "le", "la", "les", "l", "un", "une", "il", "el", "los",
                          "las", "der", "die", "das"})) {
    return std::string(title);
  }
  return article + ' ' + std::string(title.substr(0, comma));
}

/// Takes the last "(remark)" off the title, if it ends with one.
std::optional<std::string_view> take_remark(std::string_view& title) {
  if (!title.ends_with(')')) return std::nullopt;
  int depth = 0;
  for (std::size_t at = title.size() - 1; at > 0; --at) {
    depth += (title[at] == ')') - (title[at] == '(');
    if (depth > 0) continue;
    const std::string_view remark = title.substr(at + 1, title.size() - at - 2);
    title = trim(title.substr(0, at));
    return trim(remark);
  }
  return std::nullopt;
}

/// 0 for equal words, and more for a looser likeness.
std::optional<std::size_t> remoteness(std::string_view typed, std::string_view known) {
  if (typed == known) return 0;
  if (typed.size() >= 3 && known.find(typed) != npos) return 1;
  const std::size_t slips = typed.size() < 4 ? 0 : 1 + typed.size() / 8;
  if (known.size() <= typed.size() + slips && typed.size() <= known.size() + slips) {
    if (const std::size_t edits = edit_distance(typed, known); edits <= slips) return edits;
  }
  if (known.size() >= 4 && typed.starts_with(known)) return 1 + typed.size() - known.size();
  return std::nullopt;
}

}  // namespace

ItemNames::ItemNames(Ids ids, Texts titles, std::span<const Index> popularity)
    : ids_(std::move(ids)), titles_(std::move(titles)), popularity_(popularity) {}

/// The main title's key comes first.
std::vector<ItemNames::Key> ItemNames::keys_of(std::string_view title, Index item) {
  Key shared{.item = item};
  std::vector<std::string_view> names{trim(title)};
  while (const auto remark = take_remark(names.front())) {
    if (shared.year.empty() && is_year(*remark)) {
      shared.year = *remark;
    } else if (!remark->empty()) {
      shared.remarks += fold(*remark);
      names.push_back(remark->substr(remark->starts_with("a.k.a. ") ? 7 : 0));
    }
  }
  std::vector<Key> keys(names.size(), shared);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name = with_article_first(names[i]);
    const std::string first = ascii_lower(name.substr(0, name.find(' ')));
    if (first.size() < name.size() && is_among(first, {"the", "a", "an"})) keys[i].article = first;
    keys[i].words = fold(std::string_view(name).substr(keys[i].article.size()));
    keys[i].is_alias = i > 0;
  }
  return keys;
}

const std::vector<ItemNames::Key>& ItemNames::keys() {
  if (!keys_.empty()) return keys_;
  const Texts& names = titles_.empty() ? ids_.texts() : titles_;
  for (Index item = 0; item < names.size(); ++item) {
    if (names[item].empty() || names[item].size() > max_id_bytes) continue;
    std::ranges::move(keys_of(names[item], item), back_inserter(keys_));
  }
  std::ranges::sort(keys_, {}, [](const Key& key) { return std::tie(key.words, key.item); });
  return keys_;
}

std::vector<Index> ItemNames::best_fits(const Key& typed, std::string_view title) {
  std::vector<Index> best;
  std::tuple<bool, bool, bool> closest;
  for (const Key& key : std::ranges::equal_range(keys(), typed.words, {}, &Key::words)) {
    if (!typed.year.empty() && typed.year != key.year) continue;
    if (!typed.remarks.empty() && typed.remarks != key.remarks) continue;
    const std::tuple fit(titles_[key.item] == title, !key.is_alias, key.article == typed.article);
    if (fit > closest) best.clear();
    closest = std::max(closest, fit);
    if (fit == closest && (best.empty() || best.back() != key.item)) best.push_back(key.item);
  }
  return best;
}

std::vector<Index> ItemNames::titled(std::string_view title) {
  if (titles_.empty() || title.size() > max_id_bytes) return {};
  std::vector<Index> items = best_fits(keys_of(title, 0).front(), title);
  // As in "Heat 1995" or "Heat, 1995".
  const std::size_t gap = title.find_last_of(" ,;\t|");
  if (!items.empty() || gap == npos || !is_year(title.substr(gap + 1))) return items;
  Key typed = keys_of(title.substr(0, title.find_last_not_of(" ,", gap) + 1), 0).front();
  typed.year = title.substr(gap + 1);
  return best_fits(typed, title);
}

std::vector<Index> ItemNames::named(std::string_view name) {
  if (const auto item = find_as_written(ids_, name)) return {*item};
  std::vector<Index> items = titled(name);
  if (name.find_first_not_of("0123456789 ,.;:|\t\"+-") == npos) {
    std::erase_if(items, [&](Index item) { return titles_[item] != name; });
  }
  return items;
}

std::vector<Index> ItemNames::near(std::string_view name) {
  if (name.size() > max_id_bytes) return {};
  const std::string typed = keys_of(name, 0).front().words;
  std::vector<std::tuple<std::size_t, double, Index>> found;
  for (const Key& key : keys()) {
    const auto distance = remoteness(typed, key.words);
    if (!distance || (*distance > 0 && is_digits(typed))) continue;
    const double obscurity = popularity_.empty() ? key.words.size() : -1.0 * popularity_[key.item];
    found.emplace_back(*distance, obscurity, key.item);
  }
  std::ranges::sort(found);
  std::vector<Index> items;
  for (const auto& [distance, obscurity, item] : found) {
    if (items.size() < 3 && std::ranges::count(items, item) == 0) items.push_back(item);
  }
  return items;
}

std::string ItemNames::describe(Index item) const {
  if (titles_.empty() || titles_[item].empty()) return excerpt(ids_[item]);
  return fmt::format("'{}' (id {})", titles_[item], ids_[item]);
}

std::string ItemNames::unknown_message(std::string_view name) {
  std::vector<std::string> guesses;
  for (const Index item : near(name)) guesses.push_back(describe(item));
  return fmt::format("no item has the {} {}{}", titles_.empty() ? "id" : "id or title",
                     excerpt(name),
                     guesses.empty() ? "" : ". Did you mean " + join(guesses, " or ") + "?");
}

std::string ItemNames::ambiguous_message(std::string_view name,
                                         std::span<const Index> items) const {
  const auto shown = mapped(items.first(std::min(items.size(), most_shown)),
                            [&](Index item) { return describe(item); });
  return fmt::format("{} fits {} items: {}{}. Give the whole title, or the id", excerpt(name),
                     items.size(), join(shown, ", "), items.size() > most_shown ? " and more" : "");
}

std::string find_item(const Ids& items, const Texts& titles, std::string_view name) {
  ItemNames names(items, titles);
  const std::vector<Index> found = names.named(name);
  if (found.size() == 1) return std::string(items[found.front()]);
  fail(ErrorCode::bad_data, "{}",
       found.empty() ? names.unknown_message(name) : names.ambiguous_message(name, found));
}

}  // namespace sparserec
