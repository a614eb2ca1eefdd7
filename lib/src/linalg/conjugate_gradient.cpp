#include "linalg/conjugate_gradient.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "linalg/rows.hpp"

namespace sparserec {
namespace {

constexpr float tiny = std::numeric_limits<float>::min();

/// Writes z = residual / diagonal, and returns residual · z.
double precondition(const ConjugateGradient::Vectors& v, MatrixRef z, const Context& context) {
  return sum_over_rows(z.rows, context, [&](std::size_t r) {
    const auto divide = [&](const auto& diagonal) {
      for (std::size_t c = 0; c < z.columns; ++c)
        z(r, c) = v.residual(r, c) / std::max(diagonal(c), 1e-30F);
    };
    if (v.diagonal.columns > 1) {
      divide([&](std::size_t c) { return v.diagonal(r, c); });
    } else {
      divide([all = v.diagonal.columns == 1 ? v.diagonal(r, 0) : 1](std::size_t) { return all; });
    }
    return kernels::dot(v.residual.row(r), z.row(r));
  });
}

}  // namespace

void ConjugateGradient::start(const Vectors& vectors, const Context& context) {
  size_ = precondition(vectors, vectors.direction, context);
  enough_ = stopping_.tolerance * stopping_.tolerance * size_ + tiny;
  is_running_ = !(size_ <= enough_);
}

double ConjugateGradient::step(const Vectors& vectors, double curvature, const Context& context) {
  const bool is_flat = curvature <= tiny;
  const double length = is_flat ? 0 : size_ / curvature;
  add_scaled(length, vectors.direction, vectors.x, context);
  is_running_ = !is_flat && !is_last_step();
  ++steps_;
  if (!is_running_) return length;

  add_scaled(-length, vectors.image, vectors.residual, context);
  const MatrixRef z = vectors.image;
  const double size_before = std::exchange(size_, precondition(vectors, z, context));
  for_each_row(z.rows, context, [&](std::size_t r) {
    kernels::add_scaled(size_ / size_before, vectors.direction.row(r), z.row(r));
    std::ranges::copy(z.row(r), vectors.direction.row(r).begin());
  });
  is_running_ = !(size_ <= enough_);
  return length;
}

}  // namespace sparserec
