// What one fold asks of a model.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "data/reindex.hpp"
#include "recommend/fitted_model.hpp"
#include "sparserec/evaluate.hpp"

namespace sparserec {

using Lists = std::vector<std::vector<Ranked>>;

inline constexpr const char* no_repeats_notice =
    "no held-out pair repeats a training pair, so the seen items that ⟦keep_seen⟧ lists can only "
    "miss. A split by time keeps repeats";

/// What a list is made of, and what it should hold.
struct ListRules {
  std::span<const CandidateList> candidates;
  RankAmong among = RankAmong::all;
  bool keep_seen = false;
  bool prefixes = false;
};

class Protocol {
 public:
  /// Prepares the questions that `uses` call for, and throws if the test part poses none.
  Protocol(Fold fold, Uses uses, const ListRules& rules, const Context& context);

  const Fold& fold() const { return fold_; }
  RankAmong among() const { return cold_items_ ? RankAmong::cold : RankAmong::all; }
  /// The test part, with its repeats if they count.
  const Ratings& tested() const { return keep_seen_ ? fold_.whole_test() : fold_.test; }
  bool keeps_seen() const { return keep_seen_; }
  /// The test ratings to predict.
  SparseView targets() const { return targets_.matrix(); }
  bool has_prefixes() const { return has_prefixes_; }
  /// The test items that this list should hold: on explicit data, the liked ones.
  SparseRow relevant(std::size_t list) const {
    return relevant_.row(has_prefixes_ ? list : listed_users_[list]);
  }
  /// Whose each list is, ascending. With prefixes a user may have several.
  std::span<const Index> listed_users() const { return listed_users_; }
  std::size_t skipped_users() const { return skipped_users_; }

  /// Whether the training part and the histories have nothing of this user.
  bool is_new(Index user) const {
    return fold_.train.matrix().row_size(user) == 0 && !is_revealing(user);
  }
  /// The items that a model may know the user to have, ascending. Not for prefixes.
  std::vector<Index> seen(Index user) const;
  /// It borrows `seen`.
  Filter filter(Index user, std::span<const Index> seen) const;
  /// Id order often encodes popularity, so ties are broken by a hash that differs between users.
  std::uint64_t tie_seed(Index user) const;

  // The model may have fewer ids than the fold. The answers are under the fold's.

  /// One for each target, in their order.
  std::vector<Prediction> predict(const FittedModel& model, const Context& context) const;
  /// One for each of listed_users().
  Lists recommend(const FittedModel& model, std::size_t count, const Context& context) const;

 private:
  void prepare_lists(std::span<const CandidateList> candidates, RankAmong among,
                     const Context& context);
  void prepare_prefixes(const ListRules& rules, const Context& context);
  bool is_revealing(Index user) const {
    return fold_.histories && fold_.histories->matrix().row_size(user) > 0;
  }
  Query query(Index user, const FittedModel& model, Index known_as, const Renumbering& items,
              QueryStorage& storage) const;
  void recommend_to_users(const FittedModel& model, std::size_t count, const Renumbering& items,
                          Lists& lists, const Context& context) const;
  void recommend_to_prefixes(const FittedModel& model, std::size_t count, const Renumbering& items,
                             Lists& lists, const Context& context) const;

  Fold fold_;
  bool keep_seen_;
  bool has_prefixes_;
  Ratings targets_;
  std::uint64_t seed_;
  std::uint64_t first_user_;  // Among those of all processes.
  SparseMatrix relevant_;     // A row for each user, or for each prefix.
  std::vector<Index> prefix_lengths_;
  std::vector<Index> listed_users_;
  std::size_t skipped_users_ = 0;
  std::vector<std::vector<Index>> candidates_;    // For each user, or for none.
  std::optional<std::vector<Index>> cold_items_;  // If only they are ranked.
};

Outlook outlook_of(const Fold& fold, const Context& context);

/// What a model is fitted on: the fold's training part, without the ids that only the future has.
/// Items that are to be ranked by their metadata, or because they are cold, stay.
Ratings training_part(const Fold& fold, bool scores_unrated_items, RankAmong among,
                      bool has_prefixes, const Context& context);

/// What the options ask for, or else what suits the split.
RankAmong choose_rank_among(const EvaluationOptions& options, const Split& split);

}  // namespace sparserec
