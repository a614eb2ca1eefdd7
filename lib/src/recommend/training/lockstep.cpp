#include "recommend/training/lockstep.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "base/parallel.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "sparserec/cluster.hpp"

namespace sparserec {
namespace {

using kernels::Pass;
using kernels::RidgeProblem;

constexpr float tiny = std::numeric_limits<float>::min();

class Lockstep {
 public:
  Lockstep(const SharedRows& rows, const Objective& objective, const FixedSide& fixed, MatrixRef x,
           const Context& context)
      : rows_(rows),
        objective_(objective),
        fixed_(fixed),
        context_(context),
        solvers_(context),
        x_(x),
        residuals_(x.rows, x.columns),
        directions_(x.rows, x.columns),
        states_(x.rows) {
    for (std::size_t r = 0; r < x.rows; ++r) states_[r].is_active = rows.weights[r] > 0;
  }

  void run(kernels::Stopping stopping) {
    complete(Pass::residual, x_);
    each_row([&](std::size_t r, const RidgeProblem& problem, std::span<float> z) {
      for (std::size_t c = 0; c < x_.columns; ++c) {
        residuals_(r, c) = sums_[r * x_.columns + c] - problem.ridge[c] * x_(r, c);
      }
      const float size = precondition(r, problem, z);
      std::ranges::copy(z, directions_.row(r).begin());
      const float enough = stopping.tolerance * stopping.tolerance * size + tiny;
      states_[r] = {size, enough, !(size <= enough)};
    });
    for (std::size_t step = 1; std::ranges::any_of(states_, &State::is_active); ++step) {
      const bool is_last = step >= stopping.steps;
      complete(is_last ? Pass::curvature : Pass::product, directions_);
      each_row([&](std::size_t r, const RidgeProblem& problem, std::span<float> z) {
        states_[r].is_active = advance(r, problem, is_last, z);
      });
    }
  }

 private:
  struct State {
    float size = 0;  ///< Of the residual, in the preconditioner's metric.
    float enough = 0;
    bool is_active = false;
  };

  /// Calls `visit(row, its problem, a row of zeros)` for the rows that are still moving.
  template <class Visit>
  void each_row(const Visit& visit) {
    parallel_for(context_, x_.rows, 16, [&](Block block) {
      RowSolver& solver = solvers_.get(block, objective_, fixed_);
      for (std::size_t r = block.begin; r < block.end; ++r) {
        if (!states_[r].is_active) continue;
        solver.pose({}, static_cast<float>(rows_.weights[r]));
        std::ranges::fill(solver.unknowns(), 0);
        visit(r, solver.problem(), solver.unknowns());
      }
    });
  }

  /// Leaves in `sums_` each row's pass over the entries of all processes.
  void complete(Pass pass, MatrixView vectors) {
    const std::size_t width = pass == Pass::curvature ? 1 : x_.columns;
    sums_.assign(x_.rows * width, 0);
    Index first = 0;
    for (const SparseView stripe : rows_.stripes) {
      add_stripe(pass, stripe, first, vectors);
      first += stripe.columns;
    }
    if (Transport* const cluster = context_.cluster) cluster->sum(sums_);
  }

  void add_stripe(Pass pass, SparseView stripe, Index first, MatrixView vectors) {
    const std::size_t width = sums_.size() / x_.rows;
    parallel_for(context_, x_.rows, row_grain(stripe, 4096), [&](Block block) {
      RowSolver& solver = solvers_.get(block, objective_, fixed_);
      const std::span<float> y = solver.unknowns();
      for (std::size_t r = block.begin; r < block.end; ++r) {
        const SparseRow row = stripe.row(rows_.first + r);
        if (!states_[r].is_active || row.empty()) continue;
        std::ranges::fill(y, 0);
        const float total =
            kernels::run_pass(pass, solver.observe(row, first, pass), vectors.row(r), y);
        if (pass == Pass::curvature) y[0] = total;
        kernels::add_scaled(1, y.first(width), std::span(sums_).subspan(r * width, width));
      }
    });
  }

  /// z = residual / diagonal. Returns residual · z.
  float precondition(std::size_t r, const RidgeProblem& problem, std::span<float> z) const {
    for (std::size_t c = 0; c < x_.columns; ++c) {
      z[c] = residuals_(r, c) / std::max(problem.rough_diagonal[c], 1e-30F);
    }
    return kernels::dot(residuals_.row(r), z);
  }

  /// Returns whether the row has further to go.
  bool advance(std::size_t r, const RidgeProblem& problem, bool is_last, std::span<float> image) {
    State& state = states_[r];
    const std::span<float> direction = directions_.row(r);
    for (std::size_t c = 0; c < x_.columns; ++c) {
      image[c] = problem.ridge[c] * direction[c] + (is_last ? 0 : sums_[r * x_.columns + c]);
    }
    const float curvature = kernels::dot(direction, image) + (is_last ? sums_[r] : 0);
    if (curvature <= tiny) return false;
    kernels::add_scaled(state.size / curvature, direction, x_.row(r));
    if (is_last) return false;

    kernels::add_scaled(-state.size / curvature, image, residuals_.row(r));
    const float size = precondition(r, problem, image);
    kernels::add_scaled(size / state.size, direction, image);
    std::ranges::copy(image, direction.begin());
    state.size = size;
    return !(size <= state.enough);
  }

  const SharedRows& rows_;
  const Objective& objective_;
  const FixedSide& fixed_;
  const Context& context_;
  PerWorker<RowSolver> solvers_;
  MatrixRef x_;
  Matrix residuals_;
  Matrix directions_;
  std::vector<State> states_;
  std::vector<float> sums_;  // Not padded, since they travel.
};

}  // namespace

void improve_in_lockstep(const SharedRows& rows, const Objective& objective, const FixedSide& fixed,
                         kernels::Stopping stopping, MatrixRef unknowns, const Context& context) {
  Lockstep(rows, objective, fixed, unknowns, context).run(stopping);
}

}  // namespace sparserec
