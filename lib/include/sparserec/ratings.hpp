#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/columns.hpp"
#include "sparserec/context.hpp"
#include "sparserec/events.hpp"
#include "sparserec/ids.hpp"
#include "sparserec/message.hpp"
#include "sparserec/readers.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

enum class ZeroMeans { rating, unrated };

/// What becomes of a negative count.
enum class Returns {
  net,   ///< It is taken off the user's purchases of that item. A pair left at 0 or less goes.
  drop,  ///< It is left out, and the purchase stays.
};

/// The value of an interaction that has no rating: seen, usable for ranking, outside RMSE.
inline constexpr float unrated = std::numeric_limits<float>::quiet_NaN();
inline bool is_rated(float value) { return !std::isnan(value); }

enum class Feedback {
  explicit_ratings,  ///< Values are opinions on a scale.
  implicit,          ///< Values are counts, and every interaction is a sign of interest.
};

struct Scale {
  float min = 0;
  float max = 0;

  float clip(float rating) const { return std::clamp(rating, min, max); }
};

/// What the values mean. A model keeps the interpretation that it was fitted under.
struct Interpretation {
  Feedback feedback = Feedback::explicit_ratings;
  Scale scale;
  float liked = 0;  ///< The lowest explicit rating that counts as liked.

  bool is_explicit() const { return feedback == Feedback::explicit_ratings; }
  bool is_liked(float value) const { return !is_explicit() || value >= liked; }
  /// Rated, and not liked. An unrated interaction is neither.
  bool is_disliked(float value) const { return is_explicit() && value < liked; }
};

/// Settles what would otherwise be inferred from the values.
struct ValueOptions {
  std::optional<Feedback> feedback;
  std::optional<Scale> scale;
  std::optional<float> liked;
  std::optional<ZeroMeans> zero;
  /// The order of the rows is the order in time. Where there are times, it settles their ties.
  bool ordered = false;
  /// The number or word that means seen but not rated: "-1".
  std::optional<std::string> unrated;
  /// It makes the values counts. Unless it is set, only a column named as a count is netted.
  std::optional<Returns> returns;
};

/// One column of item metadata, with a value (perhaps empty) for each item.
struct ItemField {
  std::string name;
  bool is_labels = false;  ///< Labels, such as genres, are separated by '|'. The rest is free text.
  Texts values;
};

struct ItemMetadata {
  std::vector<ItemField> fields;
  /// False if items of the table were left out for having no ratings.
  bool is_whole = true;
  /// Columns of numbers, such as a brand's id. Filters use them, and models do not.
  std::vector<ItemField> numbers = {};

  bool describes(Index item) const;
  /// The field called "title"; empty when there is none.
  Texts titles() const;
};

/// Roles by the names of columns, as in {"kunde", "user"}.
using ColumnRoles = std::map<std::string, std::string, std::less<>>;

/// How the ratings were read, and what was assumed.
struct Provenance {
  std::string source;
  std::string format;            ///< In words: the layout, the separator, the columns.
  std::uint64_t duplicates = 0;  ///< Rows merged into another of the same user and item.
  std::vector<Message> notes;    ///< Worth telling the user; they stop nothing.
  std::vector<Message> doubts;   ///< Ambiguities that stop fitting, each with its remedy.
  Readers readers;
  bool is_feedback_inferred = false;  ///< From whether all the values are 1.
  std::string first_row;              ///< As it was understood: "user 7, item A, count 2".
  std::uint64_t returns = 0;          ///< Negative counts, netted or left out.
  /// A doubt concerns the rows themselves, so that writing them out would hide it.
  bool are_rows_in_doubt = false;
  Message likely_time;        ///< Names a column of dates that was not read, where no time was.
  std::string event_weights;  ///< ReadOptions::events, if that names any type.
  /// The Arrow formats of the columns of ids, such as "l" for 64-bit integers. Text files have
  /// none.
  std::string user_type;
  std::string item_type;
  ColumnRoles column_roles;  ///< Of the header's columns that were read.
  bool is_borrowed = false;  ///< The matrix lies in the caller's arrays.
};

template <class Id>
struct Triple {
  Id user;
  Id item;
  float value = 1;
  std::optional<Time> time;
};

/// A log of events, and its view as a users × items matrix in CSR. Immutable; copies share their
/// storage. A user or an item may have no entries: the parts of a split keep the ids of the whole,
/// and so share their indices.
class Ratings {
 public:
  /// The events before their returns were netted, under all the ids that they have.
  struct Gross {
    Ids users;
    Ids items;
    Events events;
    ItemMetadata metadata;
  };

  struct Contents {
    Ids users;
    Ids items;
    /// The matrix, with one entry for each pair: its latest rating or the sum of its counts, and
    /// its latest time.
    Events merged;
    /// Kept only where it says more than the matrix: if it is ordered, or has times and repeats.
    std::optional<Events> log;
    Interpretation interpretation;
    ValueOptions options;  ///< What was settled, and not inferred.
    ItemMetadata metadata;
    Provenance provenance;
    /// Kept where there are returns and an order, since a split by time cuts before it nets.
    std::shared_ptr<const Gross> gross;
  };

  // Unless `options` says otherwise, values that are all 1 are implicit feedback.
  static Ratings from_columns(const Columns& columns, const ValueOptions& options = {},
                              const Context& context = {});
  static Ratings from_triples(std::span<const Triple<std::string>> triples,
                              const ValueOptions& options = {}, const Context& context = {});
  static Ratings from_triples(std::span<const Triple<std::int64_t>> triples,
                              const ValueOptions& options = {}, const Context& context = {});
  /// Ids are the row and column numbers, from 0.
  static Ratings from_csr(SparseMatrix matrix, const ValueOptions& options = {},
                          const Context& context = {});
  /// The same, with no copy of 64-bit offsets, 32-bit indices or floats, which then must not
  /// change. A row may be in any order and hold repeats, at the cost of a copy.
  static Ratings borrow_csr(const CsrArrays& arrays, const ValueOptions& options = {},
                            const Context& context = {});
  /// Throws unless the parts agree in size.
  explicit Ratings(Contents contents, const Context& context = {.threads = 1});

  const Contents& contents() const { return *contents_; }
  const Ids& users() const { return contents_->users; }
  const Ids& items() const { return contents_->items; }
  /// Every pair. Under ZeroMeans::unrated some values are `unrated`.
  SparseView matrix() const { return contents_->merged.entries; }
  Offset size() const { return contents_->merged.size(); }
  /// One for each entry of the matrix, or none.
  std::span<const Time> times() const { return contents_->merged.times; }
  /// Every event, net of returns. Repeats that have neither a time nor an order are merged here
  /// too.
  const Events& events() const { return contents_->log ? *contents_->log : contents_->merged; }
  /// Whether the places in a row of events() are an order in time.
  bool is_ordered() const { return contents_->options.ordered; }
  const Interpretation& interpretation() const { return contents_->interpretation; }
  const ItemMetadata& metadata() const { return contents_->metadata; }
  const Provenance& provenance() const { return contents_->provenance; }

  /// The same matrix, with each of its entries as one event.
  Ratings merged() const;
  /// The entries of the matrix whose flag in `keep` is not 0, with their events, under the same ids
  /// and interpretation.
  Ratings select(std::span<const std::uint8_t> keep, const Context& context = {}) const;
  /// The entries that carry a rating. It copies nothing when all do.
  Ratings rated(const Context& context = {}) const;

 private:
  std::shared_ptr<const Contents> contents_;
};

/// A training part and its test part, under the same ids and with no pair in both.
struct Fold {
  Ratings train;
  Ratings test;
  /// What users reveal to a fitted model, which never trains on it. It follows their training
  /// events.
  std::optional<Ratings> histories;
  /// The test part with its repeats of training pairs, if it had any.
  std::optional<Ratings> with_repeats;
  /// The SPEC of the split, if the test part is the future. `evaluate` then hides from a model even
  /// the ids that only that part has.
  std::string cut_in_time;
  /// Of a backtest. What came after it is in neither part.
  std::optional<Window> window;
  /// The events that it was cut from. They count against the memory limit for as long as they live.
  std::weak_ptr<const void> source = {};

  const Ratings& whole_test() const { return with_repeats ? *with_repeats : test; }
};

}  // namespace sparserec
#pragma GCC visibility pop
