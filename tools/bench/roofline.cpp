// Each hot kernel on one thread, against this machine's measured arithmetic peak and against the
// bandwidth of a plain sum over as many bytes as the kernel's operand takes. A sparse kernel is
// also set against a walk that only adds up the rows that it visits, or adds to them, in the same
// order.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/function_ref.hpp"
#include "kernels/conjugate_gradient.hpp"
#include "kernels/descent.hpp"
#include "kernels/overlap.hpp"
#include "kernels/panels.hpp"
#include "kernels/products.hpp"
#include "sparserec/build_info.hpp"
#include "sparserec/generate.hpp"
#include "stopwatch.hpp"

namespace sparserec::bench {
namespace {

#ifdef __AVX512F__
using Vector = float __attribute__((vector_size(64)));
#elif defined(__AVX__)
using Vector = float __attribute__((vector_size(32)));
#else
using Vector = float __attribute__((vector_size(16)));
#endif
constexpr std::size_t lanes = sizeof(Vector) / sizeof(float);
constexpr std::size_t rank = 64;

volatile float sink = 0;

double best_seconds(FunctionRef<void()> work) {
  double best = seconds_of(work);
  for (double spent = best; spent < 0.2; spent += best) best = std::min(best, seconds_of(work));
  return best;
}

double peak_flops() {
  constexpr std::size_t steps = 1 << 20;
  constexpr std::size_t chains = 12;
  return 2.0 * lanes * chains * steps / best_seconds([] {
           std::array<Vector, chains> sums{};
           for (Vector& sum : sums) sum += sink;
           const Vector x = Vector{} + sink;
           for (std::size_t step = 0; step < steps; ++step) {
#pragma GCC unroll 12
             for (Vector& sum : sums) sum = sum * x + x;
           }
           for (const Vector& sum : sums) sink = sum[0];
         });
}

double bandwidth(std::size_t bytes) {
  constexpr std::size_t chains = 8;
  const std::vector<Vector> values(bytes / sizeof(Vector) / chains * chains);
  return bytes / best_seconds([&] {
           std::array<Vector, chains> sums{};
           for (std::size_t at = 0; at < values.size(); at += chains) {
#pragma GCC unroll 8
             for (std::size_t i = 0; i < chains; ++i) sums[i] += values[at + i];
           }
           for (const Vector& sum : sums) sink = sum[0];
         });
}

Matrix filled(std::size_t rows, std::size_t columns) {
  Matrix matrix(rows, columns);
  for (std::size_t at = 0; at < rows * columns; ++at) {
    matrix(at / columns, at % columns) = 0.01F * static_cast<float>(at % 13);
  }
  return matrix;
}

template <std::size_t Floats, bool Writes = false>
double seconds_of_walk(SparseView ratings) {
  constexpr std::size_t width = Floats / lanes;
  constexpr std::size_t ways = std::max<std::size_t>(8 / width, 1);
  std::vector<Vector> rows(ratings.columns * width);
  return best_seconds([&] {
    std::array<Vector, ways * width> sums{};
    for (Offset at = 0; at + ways <= ratings.entries(); at += ways) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < ways * width; ++i) {
        Vector& value = rows[ratings.indices[at + i / width] * width + i % width];
        (Writes ? value : sums[i]) = sums[i] + value * ratings.values[at + i / width];
      }
    }
    for (const Vector& sum : sums) sink = sum[0];
  });
}

/// The kernel reads `traffic` bytes from an operand of `operand` bytes.
void report(const char* kernel, double flops, double traffic, std::size_t operand,
            FunctionRef<void()> work, double walk_seconds = 0) {
  static const double peak = peak_flops();
  const double seconds = best_seconds(work);
  fmt::print("| {} | {:.1f} | {:.0f}% | {:.1f} | {:.0f}% | {} |\n", kernel, flops / seconds / 1e9,
             100 * flops / seconds / peak, traffic / seconds / 1e9,
             100 * traffic / seconds / bandwidth(operand),
             walk_seconds > 0 ? fmt::format("{:.0f}%", 100 * walk_seconds / seconds) : "");
}

void dense_kernels() {
  constexpr std::size_t n = 768;
  const Matrix a = filled(n, n);
  Matrix c(n, n);
  report("dense product", 2.0 * n * n * n, 4.0 * n * n, 4 * n * n,
         [&] { kernels::multiply(a, a, c); });

  const Matrix panels = filled(128 * (rank + 1), kernels::panel_width);
  const std::span<const float> packed(panels.view().data, 128 * kernels::panel_floats(rank));
  for (const std::size_t users : {48, 1}) {
    const std::vector<kernels::PanelQuery> queries(users, {a.view().data, 0});
    Matrix scores(users, 4096);
    report(users == 1 ? "scoring, one user" : "scoring, 48 users", 2.0 * users * 4096 * rank,
           packed.size_bytes(), packed.size_bytes(),
           [&] { kernels::score_panels(queries, packed, rank, scores); });
  }
}

void sparse_kernels(SparseView ratings) {
  const double entries = ratings.entries();
  const Matrix block = filled(ratings.columns, kernels::tile_rows);
  const Matrix narrow = filled(ratings.columns, 16);
  Matrix image(ratings.rows, 16);
  report(
      "sparse × 16 vectors", 32 * entries, 64 * entries, 64 * ratings.columns,
      [&] { kernels::multiply(ratings, 0, narrow, image); }, seconds_of_walk<16>(ratings));

  std::vector<float> sums(ratings.rows * kernels::tile_rows);
  const std::vector<std::uint32_t> offsets(ratings.offsets.begin(), ratings.offsets.end());
  const std::vector<std::uint16_t> columns(ratings.indices.begin(), ratings.indices.end());
  const kernels::NarrowRows rows{offsets.data(), columns.data(), ratings.values.data()};
  report(
      "overlap, a tile of 32", 64 * entries, 128 * entries, 128 * ratings.columns,
      [&] { kernels::add_rows_to_tile(kernels::Formula::dot, rows, block.view().data, sums); },
      seconds_of_walk<kernels::tile_rows>(ratings));
}

void factor_kernels(SparseView ratings) {
  const double floats = static_cast<double>(ratings.entries()) * rank;
  const std::size_t operand = 4 * rank * ratings.columns;
  Matrix users = filled(ratings.rows, rank);
  Matrix items = filled(ratings.columns, rank);
  std::vector<float> user_biases(ratings.rows);
  std::vector<float> item_biases(ratings.columns);
  const std::vector<kernels::LearningRate> rates(ratings.rows + ratings.columns, {.step = 1e-4F});
  std::vector<kernels::Run> runs(ratings.rows);
  for (Index user = 0; user < ratings.rows; ++user) {
    runs[user] = {ratings.offsets[user], static_cast<Index>(ratings.row_size(user)), user};
  }
  report(
      "gradient descent, rank 64", 7 * floats, 8 * floats, operand,
      [&] {
        kernels::descend({ratings, 3.5, {users, user_biases, rates}, {items, item_biases, rates}},
                         runs);
      },
      seconds_of_walk<rank, true>(ratings));

  const std::vector<float> ones(rank, 1);
  kernels::ConjugateGradient solver(rank);
  report(
      "conjugate gradients, rank 64", 12 * floats, 12 * floats, operand,
      [&] {
        for (Index user = 0; user < ratings.rows; ++user) {
          const SparseRow row = ratings.row(user);
          solver.improve({{items, row.indices, row.values}, ones, ones}, {2}, users.row(user));
        }
      },
      3 * seconds_of_walk<rank>(ratings));

  kernels::NormalEquations equations(rank);
  report("normal equations, rank 64", (rank + 1) * floats, 4 * floats, operand, [&] {
    for (Index user = 0; user < ratings.rows; ++user) {
      equations.clear();
      equations.add({items, ratings.row(user).indices, ratings.row(user).values});
    }
  });
}

}  // namespace
}  // namespace sparserec::bench

int main() try {
  using namespace sparserec::bench;
  fmt::print("{}, one thread: {:.0f} GFLOP/s at peak, {:.0f} GB/s from memory\n\n",
             sparserec::instruction_set(), peak_flops() / 1e9, bandwidth(1 << 29) / 1e9);
  fmt::print(
      "| kernel | GFLOP/s | of peak | GB/s | of a plain sum | of a walk "
      "|\n|---|---|---|---|---|---|\n");
  const auto ratings = sparserec::generate_ratings({1'000'000, 6000, 3700});
  dense_kernels();
  sparse_kernels(ratings.matrix());
  factor_kernels(ratings.matrix());
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
