// A metric over folds, with its uncertainty. Each fold's value is linearised: to first order, its
// error is a sum of one influence for each user. Users are taken as independent, and a user's
// influences from all the folds are added up first, since those are not. On a cluster a
// value is that of all the users, and each process keeps the influences of its own.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/function_ref.hpp"
#include "sparserec/evaluate.hpp"

namespace sparserec {

/// A metric on one fold.
struct Measurement {
  double value = 0;
  std::vector<Index> users;
  std::vector<double> influences;
};

/// Σ sums / Σ counts, with one sum and one count for each user.
Measurement ratio_of_sums(std::vector<Index> users, std::span<const double> sums,
                          std::span<const double> counts, const Context& context = {});

/// Of a plain mean over users, the same over those who `belong`. Nothing if none does.
std::optional<Measurement> mean_among(const Measurement& mean,
                                      FunctionRef<bool(Index user)> belongs,
                                      const Context& context);

Measurement square_root(Measurement measurement);

/// Gives a user one number in all folds, even where the folds' ids differ.
class UserNumbers {
 public:
  std::vector<Index> of(const Ids& users);

 private:
  // The first fold's users have their own indices, and any others come after them.
  std::optional<Ids> first_;
  std::unordered_map<std::string, Index> others_;
};

class Tally {
 public:
  void add(const Measurement& fold, std::span<const Index> user_numbers);

  bool empty() const { return folds_ == 0; }
  const std::vector<double>& by_fold() const { return values_; }
  Interval interval(const Context& context = {}) const;
  /// The differences from a tally of the same folds.
  Tally minus(const Tally& other) const;

 private:
  std::size_t folds_ = 0;
  double sum_ = 0;
  std::vector<double> values_;
  std::vector<double> users_in_fold_;
  std::vector<double> influences_;
  std::vector<bool> is_counted_;
};

}  // namespace sparserec
