// What to ask of a list, and what comes back.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sparserec/filter.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

/// Items, by user.
using ItemsByUser = std::map<std::string, std::vector<std::string>, std::less<>>;

struct ListOptions {
  std::size_t count = 10;
  /// The only items that may be listed. Here and in `exclude`, an unknown id matches nothing; but
  /// one that only misspells a known id, as "3.0" does "3", throws ErrorCode::bad_data.
  std::optional<std::vector<std::string>> only = {};
  std::vector<std::string> exclude = {};
  /// Whether the items of the history may be listed too.
  bool keep_seen = false;
  bool explain = false;
  /// The same for each user, beside the lists for all. One who is not in `only_for` gets nothing.
  /// They cannot go with a History, which names no user.
  std::optional<ItemsByUser> only_for = {};
  ItemsByUser exclude_for = {};
  /// It holds beside all those. The lists above are looked up in each call, and this one is not.
  ItemFilter filter = {};
};

struct SimilarOptions {
  std::size_t count = 10;
  ItemFilter filter = {};
  /// The users that a neighbour must have. By default 5, or fewer on small data.
  std::optional<std::size_t> min_users = {};
};

struct Prediction {
  float score = 0;
  bool fallback = false;  ///< The model knew too little of the user or the item.

  bool operator==(const Prediction&) const = default;
};

/// A score as a sum: `base`, which no history changes, plus the contributions.
struct Reasons {
  struct Term {
    std::string item;  ///< Of the history. Empty if the term is of no one item.
    double contribution = 0;
    /// From a model that explains in words: "trending", "bought 3 times", "because of Dune".
    std::string label = {};

    bool operator==(const Term&) const = default;
  };

  double base = 0;
  std::vector<Term> terms;  ///< From the largest contribution down.

  bool operator==(const Reasons&) const = default;
};

struct Recommendation {
  std::string item;
  float score = 0;        ///< What the list is sorted by. It is not clipped to the rating scale.
  bool fallback = false;  ///< It is here for being popular: the model had nothing more to offer.
  std::string title;
  /// If they were asked for, this is no fallback, and the score is linear in the history.
  std::optional<Reasons> reasons;

  bool operator==(const Recommendation&) const = default;
};

/// A list, best first, and what is worth knowing about it.
struct Recommendations {
  enum class Basis {
    history,
    unknown_user,
    no_evidence,  ///< The history has no known item that the model can use: all may be disliked.
  };
  /// Why the list is shorter than was asked.
  enum class Shortfall {
    none,
    catalogue,  ///< The model has no more items.
    seen,       ///< The user has seen all the others.
    filters,    ///< The filters leave no other unseen item.
  };

  std::vector<Recommendation> picks;
  Basis basis = Basis::history;
  Shortfall shortfall = Shortfall::none;
  std::vector<std::string> unknown_items;  ///< Of the history. They were passed over.
  bool falls_back_on_trending =
      false;  ///< Fallbacks are the items popular lately, not of all time.

  auto begin() const { return picks.begin(); }
  auto end() const { return picks.end(); }
  std::size_t size() const { return picks.size(); }
  bool empty() const { return picks.empty(); }
  const Recommendation& operator[](std::size_t place) const { return picks[place]; }
  bool operator==(const Recommendations&) const = default;
};

}  // namespace sparserec
#pragma GCC visibility pop
