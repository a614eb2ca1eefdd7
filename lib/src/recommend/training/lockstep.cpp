#include "recommend/training/lockstep.hpp"

#include <algorithm>
#include <vector>

#include "base/all_reduce.hpp"
#include "base/parallel.hpp"
#include "kernels/vector.hpp"
#include "linalg/conjugate_gradient.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

using kernels::Pass;
using Vectors = ConjugateGradient::Vectors;

class Lockstep {
 public:
  Lockstep(const SharedRows& rows, const Objective& objective, const FixedSide& fixed,
           kernels::Stopping stopping, MatrixRef x, const Context& context)
      : rows_(rows),
        objective_(objective),
        fixed_(fixed),
        context_(context),
        solvers_(context),
        x_(x),
        residuals_(x.rows, x.columns),
        directions_(x.rows, x.columns),
        systems_(x.rows, ConjugateGradient(stopping)) {}

  void run() {
    complete(Pass::residual, x_);
    each_row([&](std::size_t r, std::span<const float> ridge, const Vectors& v) {
      for (std::size_t c = 0; c < x_.columns; ++c) {
        v.residual(0, c) = sums_[r * x_.columns + c] - ridge[c] * x_(r, c);
      }
      systems_[r].start(v, context_);
    });
    while (const ConjugateGradient* const running = any_running()) {
      const bool is_last = running->is_last_step();
      complete(is_last ? Pass::curvature : Pass::product, directions_);
      each_row([&](std::size_t r, std::span<const float> ridge, const Vectors& v) {
        for (std::size_t c = 0; c < x_.columns; ++c) {
          v.image(0, c) = ridge[c] * v.direction(0, c) + (is_last ? 0 : sums_[r * x_.columns + c]);
        }
        const float product = kernels::dot(v.direction.row(0), v.image.row(0));
        systems_[r].step(v, is_last ? product + sums_[r] : product, context_);
      });
    }
  }

 private:
  bool is_running(std::size_t r) const { return rows_.weights[r] > 0 && systems_[r].is_running(); }

  const ConjugateGradient* any_running() const {
    for (std::size_t r = 0; r < x_.rows; ++r) {
      if (is_running(r)) return &systems_[r];
    }
    return nullptr;
  }

  /// Calls `visit(row, its ridge, its vectors)` for the rows that are still moving.
  template <class Visit>
  void each_row(const Visit& visit) {
    parallel_for(context_, x_.rows, 16, [&](Block block) {
      RowSolver& solver = solvers_.get(block, objective_, fixed_);
      for (std::size_t r = block.begin; r < block.end; ++r) {
        if (!is_running(r)) continue;
        solver.set_up({}, static_cast<float>(rows_.weights[r]));
        const auto own = [&](MatrixRef all) { return all.row_range(r, r + 1); };
        visit(r, solver.problem().ridge,
              {own(x_),
               own(residuals_),
               own(directions_),
               {solver.unknowns().data(), 1, x_.columns},
               {solver.problem().preconditioner.data(), 1, x_.columns}});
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
    all_reduce(context_, sums_);
  }

  void add_stripe(Pass pass, SparseView stripe, Index first, MatrixView vectors) {
    const std::size_t width = sums_.size() / x_.rows;
    parallel_for(context_, x_.rows, row_grain(stripe, 4096), [&](Block block) {
      RowSolver& solver = solvers_.get(block, objective_, fixed_);
      const std::span<float> y = solver.unknowns();
      for (std::size_t r = block.begin; r < block.end; ++r) {
        const SparseRow row = stripe.row(rows_.first + r);
        if (!is_running(r) || row.empty()) continue;
        std::ranges::fill(y, 0);
        const float total =
            kernels::run_pass(pass, solver.observe(row, first, pass), vectors.row(r), y);
        if (pass == Pass::curvature) y[0] = total;
        kernels::add_scaled(1, y.first(width), std::span(sums_).subspan(r * width, width));
      }
    });
  }

  const SharedRows& rows_;
  const Objective& objective_;
  const FixedSide& fixed_;
  const Context& context_;
  PerWorker<RowSolver> solvers_;
  MatrixRef x_;
  Matrix residuals_;
  Matrix directions_;
  std::vector<ConjugateGradient> systems_;
  std::vector<float> sums_;  // Not padded, since they travel.
};

}  // namespace

void improve_in_lockstep(const SharedRows& rows, const Objective& objective, const FixedSide& fixed,
                         kernels::Stopping stopping, MatrixRef unknowns, const Context& context) {
  Lockstep(rows, objective, fixed, stopping, unknowns, context).run();
}

}  // namespace sparserec
