#include "recommend/training/grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// A cell must be worth a thread's wait for the others.
constexpr std::size_t least_cell_entries = 4096;
constexpr std::size_t pieces_in_a_stripe = 16;

std::size_t side_for(SparseView matrix) {
  const auto affordable =
      static_cast<std::size_t>(std::sqrt(matrix.entries() / least_cell_entries));
  const std::size_t fillable = std::min(matrix.rows, matrix.columns) / 16;
  return std::bit_floor(std::clamp<std::size_t>(std::min(affordable, fillable), 1, Grid::max_side));
}

}  // namespace

Grid::Grid(SparseView matrix)
    : side_(side_for(matrix)), pieces_(even_bounds(matrix.offsets, side_ * pieces_in_a_stripe)) {}

void Grid::for_each_user(std::size_t stripe, FunctionRef<void(Index)> visit) const {
  for (std::size_t piece = stripe; piece + 1 < pieces_.size(); piece += side_) {
    for (Index user = pieces_[piece]; user < pieces_[piece + 1]; ++user) visit(user);
  }
}

double Grid::sweep(Random random, const Context& context, FunctionRef<double(Cell)> work) const {
  std::vector<Index> diagonals = consecutive(side_);
  random.shuffle(std::span(diagonals));
  // Neighbouring bands share a cache line of biases, so cells that run at once are kept apart. An
  // odd stride reaches every stripe, since the side is a power of two.
  const std::size_t stride = side_ * 3 / 8 | 1;
  double sum = 0;
  for (const std::size_t diagonal : diagonals) {
    sum += parallel_sum<double>(context, side_, 1, [&](Block turn) {
      const std::size_t stripe = turn.number * stride % side_;
      return work({stripe, (stripe + diagonal) % side_});
    });
  }
  return sum;
}

RatingGrid::RatingGrid(SparseView ratings, std::span<const Index> item_counts,
                       const Context& context)
    : grid_(ratings), cells_(grid_.side() * grid_.side()) {
  std::vector<Offset> offsets(item_counts.size() + 1);
  std::inclusive_scan(item_counts.begin(), item_counts.end(), offsets.begin() + 1, std::plus(),
                      Offset{0});
  const std::vector<Index> bands = even_bounds(offsets, grid_.side());

  parallel_for(context, grid_.side(), 1, [&](Block stripe) {
    const auto cells = std::span(cells_).subspan(grid_.number({stripe.number, 0}), grid_.side());
    grid_.for_each_user(stripe.number, [&](Index user) {
      Offset at = ratings.offsets[user];
      const Offset end = ratings.offsets[user + 1];
      for (std::size_t band = 0; at < end; ++band) {
        const Offset begin = at;
        while (at < end && ratings.indices[at] < bands[band + 1]) ++at;
        if (at > begin) cells[band].push_back({begin, static_cast<Index>(at - begin), user});
      }
    });
    for (std::vector<kernels::Run>& cell : cells) cell.shrink_to_fit();
  });
}

double RatingGrid::sweep(Random random, const Context& context,
                         FunctionRef<double(std::span<const kernels::Run>)> work) const {
  return grid_.sweep(random, context, [&](Cell cell) { return work(cells_[grid_.number(cell)]); });
}

}  // namespace sparserec
