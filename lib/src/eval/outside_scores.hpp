// Another program's scores, held to the protocol of the models.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "eval/answers.hpp"

namespace sparserec {

/// The rows of a table that apply to one fold, under that fold's indices.
class OutsideScores {
 public:
  /// Folds count from 1. Throws if no row names a known pair, or if a pair has two scores.
  OutsideScores(const ScoreTable& table, const Fold& fold, std::size_t fold_number);

  /// Whether they were made for the test pairs of explicit ratings, and so are not lists.
  bool are_predictions() const { return are_predictions_; }

  /// Adds to `notes` what it left out.
  Answers answer(const Protocol& protocol, Uses uses, std::size_t list_length,
                 std::vector<std::string>& notes, const Context& context) const;

 private:
  void sort_rows(const Ratings& ids);
  void compare_with_parts(const Fold& fold);
  std::vector<Prediction> predict(const Protocol& protocol, const Context& context) const;
  Lists recommend(const Protocol& protocol, std::size_t count, const Context& context) const;

  std::string name_;
  std::vector<std::vector<Ranked>> rows_;  // For each user, by item.
  std::size_t unknown_ = 0;                // Rows whose user or item is in no part.
  std::size_t seen_ = 0;                   // Rows of training pairs.
  bool are_predictions_ = false;
};

/// Throws if the table names a fold that there is not, or would give the same lists to several.
void require_folds(const ScoreTable& table, Uses uses, std::size_t folds);

}  // namespace sparserec
