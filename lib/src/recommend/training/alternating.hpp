// Alternating least squares: each half of an epoch holds one side fixed and solves for every row of
// the other. recommend/training/row_solver.hpp states the objective. On a cluster each process
// solves for its own users, and all of them for the items together, by conjugate gradients only.
#pragma once

#include <cstddef>
#include <vector>

#include "recommend/training/epochs.hpp"
#include "recommend/training/row_solver.hpp"

namespace sparserec {

class AlternatingLeastSquares {
 public:
  /// It borrows `entries`, and takes the mean, the biases and the items' vectors of `start`. The
  /// settings are those of with_alternating_parameters().
  AlternatingLeastSquares(SparseView entries, const Objective& objective, Factors start,
                          const Settings& settings, Context context);
  AlternatingLeastSquares(const AlternatingLeastSquares&) = delete;
  AlternatingLeastSquares& operator=(const AlternatingLeastSquares&) = delete;

  /// Solves for the users and then for the items. Returns a sum that is finite if the factors are.
  double run_epoch();

  /// Rotates both sides to the items' eigenbasis, which changes no score. Valid for this epoch.
  FixedSide fix_items() { return fix(items_, users_); }
  Factors& factors() { return factors_; }

 private:
  struct Side {
    Matrix& vectors;
    std::vector<float>& biases;
    std::vector<double> weights;  ///< Each row's Σ w; an item's covers all processes.

    std::size_t unknowns() const { return vectors.columns() + (biases.empty() ? 0 : 1); }
    void read(Index row, std::span<float> x) const;
    /// Moves the row `relaxation` times the way to x.
    void move(Index row, std::span<const float> x, float relaxation) const;
  };

  FixedSide fix(const Side& side, const Side& other);
  double solve_rows(SparseView entries, const Side& side, const FixedSide& fixed) const;
  double solve_items_in_lockstep(const FixedSide& users) const;
  /// A move away from the random start is not worth prolonging.
  float relaxation() const { return has_started_ ? relaxation_ : 1; }

  Objective objective_;
  Context context_;
  std::size_t steps_;  ///< Of conjugate gradients; 0 for Cholesky.
  float relaxation_;
  bool has_started_ = false;
  Factors factors_;
  SparseView by_user_;
  std::vector<SparseMatrix> by_item_;  ///< In stripes of users.
  Side users_;
  Side items_;
  std::vector<float> eigenvalues_;
  std::vector<float> mean_squares_;
};

/// Adds `solver`, `steps`, `relaxation` and those of with_epoch_parameters().
std::vector<Parameter> with_alternating_parameters(const char* epochs,
                                                   std::vector<Parameter> parameters);

double alternating_memory(const Settings& settings, const TrainingData& data);

}  // namespace sparserec
