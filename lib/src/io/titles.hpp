// Finds items by the titles that people type: "the matrix" is "Matrix, The (1999)".
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/ids.hpp"

namespace sparserec {

/// For one thread: it indexes the titles when it first needs them.
class ItemNames {
 public:
  /// `popularity`, if it is given, orders the suggestions.
  ItemNames(Ids ids, Texts titles, std::span<const Index> popularity = {});

  /// The items that the title fits best. Case, accents and punctuation do not count, and the year,
  /// an English article and whatever else stands in brackets may be left out.
  std::vector<Index> titled(std::string_view title);
  /// The item with this id, or else titled(). A bare number may be an unknown id, so it has to
  /// be the whole of a title.
  std::vector<Index> named(std::string_view name);

  /// "no item is called 'x'. Did you mean …?"
  std::string unknown_message(std::string_view name);
  /// "'x' fits 2 items: …"
  std::string ambiguous_message(std::string_view name, std::span<const Index> items) const;
  /// "'Heat (1995)' (id 6)"
  std::string describe(Index item) const;

 private:
  struct Key {
    std::string words;  // Folded, with no spaces and no leading article.
    std::string article;
    std::string remarks;  // What stands in brackets, but for the year.
    std::string year;
    Index item = 0;
    bool is_alias = false;  // It is one of the remarks: a title in another language, say.
  };

  static std::vector<Key> keys_of(std::string_view title, Index item);
  const std::vector<Key>& keys();
  std::vector<Index> best_fits(const Key& typed, std::string_view title);
  std::vector<Index> near(std::string_view name);

  Ids ids_;
  Texts titles_;
  std::span<const Index> popularity_;
  std::vector<Key> keys_;  // Sorted by words. Of the ids if there are no titles, to suggest them.
};

}  // namespace sparserec
