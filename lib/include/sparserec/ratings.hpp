#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/ids.hpp"
#include "sparserec/message.hpp"
#include "sparserec/sparse_matrix.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

using Time = std::uint32_t;  ///< Seconds since 1970, UTC.

enum class ZeroMeans { rating, unrated };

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
};

/// One column of item metadata, with a value (perhaps empty) for each item.
struct ItemField {
  std::string name;
  bool is_labels = false;  ///< Labels, such as genres, are separated by '|'. The rest is free text.
  Texts values;
};

struct ItemMetadata {
  std::vector<ItemField> fields;

  /// The field called "title"; empty when there is none.
  Texts titles() const;
};

/// How the ratings were read, and what was assumed.
struct Provenance {
  std::string source;
  std::string format;            ///< In words: the layout, the separator, the columns.
  std::uint64_t duplicates = 0;  ///< Rows merged into another of the same user and item.
  std::vector<Message> notes;    ///< Worth telling the user; they stop nothing.
  std::vector<Message> doubts;   ///< Ambiguities that stop fitting, each with its remedy.
};

template <class Id>
struct Triple {
  Id user;
  Id item;
  float value = 1;
  std::optional<Time> time;
};

/// Users × items interactions in CSR. Immutable; copies share their storage. A user or an item may
/// have no entries: the parts of a split keep the ids of the whole, and so share their indices.
class Ratings {
 public:
  struct Contents {
    Ids users;
    Ids items;
    SparseMatrix matrix;
    std::vector<Time> times;  ///< One for each entry, or none.
    Interpretation interpretation;
    ItemMetadata metadata;
    Provenance provenance;
  };

  static Ratings from_triples(std::span<const Triple<std::string>> triples,
                              const ValueOptions& options = {}, const Context& context = {});
  static Ratings from_triples(std::span<const Triple<std::int64_t>> triples,
                              const ValueOptions& options = {}, const Context& context = {});
  /// Ids are the row and column numbers, from 0.
  static Ratings from_csr(SparseMatrix matrix, const ValueOptions& options = {},
                          const Context& context = {});

  /// Throws unless the parts agree in size.
  explicit Ratings(Contents contents, const Context& context = {.threads = 1});

  const Ids& users() const { return contents_->users; }
  const Ids& items() const { return contents_->items; }
  /// Every interaction. Under ZeroMeans::unrated some values are `unrated`.
  SparseView matrix() const { return contents_->matrix; }
  Offset size() const { return contents_->matrix.entries(); }
  std::span<const Time> times() const { return contents_->times; }
  const Interpretation& interpretation() const { return contents_->interpretation; }
  const ItemMetadata& metadata() const { return contents_->metadata; }
  const Provenance& provenance() const { return contents_->provenance; }

  /// The entries whose flag in `keep` is not 0, under the same ids and interpretation.
  Ratings select(std::span<const std::uint8_t> keep, const Context& context = {}) const;
  /// The entries that carry a rating. It copies nothing when all do.
  Ratings rated(const Context& context = {}) const;

 private:
  std::shared_ptr<const Contents> contents_;
};

/// A training part and its test part: disjoint, under the same ids.
struct Fold {
  Ratings train;
  Ratings test;
  /// When whole users are held out: what they reveal to a fitted model, which never trains on it.
  std::optional<Ratings> histories;
};

}  // namespace sparserec
#pragma GCC visibility pop
