// The training data as sequences, for the models of the next item.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "recommend/steps.hpp"
#include "recommend/training_data.hpp"

namespace sparserec {

/// Each user's steps, the latest first, so that what follows a step is the history before it.
struct Sequences {
  /// Of every `stride`th user.
  Sequences(const TrainingData& data, const Context& context, std::size_t stride = 1);

  std::size_t size() const { return offsets.size() - 1; }
  std::span<const Step> of(std::size_t user) const {
    return std::span(steps).subspan(offsets[user], offsets[user + 1] - offsets[user]);
  }
  /// The users who have two steps or more.
  std::vector<Index> with_transitions() const;

  Index items;
  std::vector<Offset> offsets;
  std::vector<Step> steps;
};

/// Users' last steps, set aside to choose settings by.
struct NextItemCases {
  /// Takes them out of `sequences`, from up to `most` users who have an earlier one.
  NextItemCases(Sequences& sequences, std::size_t most, const Context& context);

  std::size_t size() const { return users.size(); }

  std::vector<Index> users;
  std::vector<Index> targets;
  std::vector<bool> is_repeat;
};

/// What a target with `ahead` items before it is worth: NDCG with no cut-off, which is steadier.
inline double gain_at(std::size_t ahead) { return 1 / std::log2(2.0 + ahead); }

inline double sequences_memory(const TrainingData& data) {
  return 1.0 * sizeof(Step) * data.all().events().size() + 16.0 * data.users();
}

}  // namespace sparserec
