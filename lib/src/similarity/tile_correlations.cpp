#include "similarity/tile_correlations.hpp"

#include <algorithm>
#include <numeric>

#include "linalg/counting_sort.hpp"

namespace sparserec {
namespace {

/// Up to one more than the kernel takes.
struct DistinctValues {
  std::vector<float> values;

  bool is_full() const { return values.size() > kernels::most_levels; }
  void add(std::span<const float> more) {
    for (const float value : more) {
      if (std::ranges::count(values, value) == 0 && !is_full()) values.push_back(value);
    }
  }
  void operator+=(const DistinctValues& other) { add(other.values); }
};

std::size_t level_of(float value, std::span<const float> levels) {
  return std::ranges::count_if(levels, [=](float level) { return level < value; });
}

}  // namespace

std::optional<std::vector<float>> TileCorrelations::levels_of(const Entries& entries,
                                                              double multiplications,
                                                              const Context& context) {
  const SparseView matrix = entries.pattern();
  std::vector<float> levels =
      parallel_sum<DistinctValues>(context, matrix.rows, row_grain(matrix), [&](Block users) {
        DistinctValues found;
        std::vector<float> scratch;
        for (Index user = users.begin; user < users.end && !found.is_full(); ++user)
          found.add(entries.row(user, scratch).values);
        return found;
      }).values;
  if (levels.size() > kernels::most_levels) return std::nullopt;
  std::ranges::sort(levels);
  // Sums are taken from the lowest level, and squares of close levels far above it would cancel.
  const auto are_close = [&](double a, double b) { return b - a < 1e-4 * (b - levels.front()); };
  if (std::ranges::adjacent_find(levels, are_close) != levels.end()) return std::nullopt;

  // Measured costs, in pairs of entries that are correlated one by one.
  const double tiles = block_count(matrix.columns, kernels::tile_rows);
  const double passes = block_count(levels.size(), kernels::levels_in_pass);
  const double counting = 0.1 * tiles * matrix.entries() * passes;
  const double scoring = tiles * matrix.columns * levels.size() * levels.size();
  return counting + scoring < multiplications ? std::optional(levels) : std::nullopt;
}

TileCorrelations::TileCorrelations(Entries entries, const Places& places,
                                   std::span<const float> levels, const Measure& measure,
                                   const Context& context)
    : users_(places.users.size()),
      measure_(measure),
      values_(mapped(levels, [&](double level) { return level - levels.front(); })) {
  const SparseView matrix = entries.pattern();
  const Index keys = matrix.columns * levels.size();
  std::vector<Offset> before(users_ + 1);
  for (Index c = 0; c < users_; ++c) before[c + 1] = before[c] + matrix.row_size(places.users[c]);
  const std::vector<Index> bounds =
      even_bounds(before, CountingSort::stripes_for(matrix.entries(), keys, context));
  const auto for_each_key = [&](std::size_t stripe, const auto& visit) {
    std::vector<float> scratch;
    for (Index c = bounds[stripe]; c < bounds[stripe + 1]; ++c) {
      const SparseRow row = entries.row(places.users[c], scratch);
      for (std::size_t i = 0; i < row.size(); ++i)
        visit(places.of_items[row.indices[i]] * levels.size() + level_of(row.values[i], levels), c);
    }
  };
  CountingSort sort(bounds.size() - 1, keys, context, [&](std::size_t s, std::span<Offset> counts) {
    for_each_key(s, [&](std::size_t key, Index /*column*/) { ++counts[key]; });
  });
  offsets_ = std::move(sort.offsets);
  resize_large(columns_, matrix.entries(), context);
  parallel_each(context, bounds.size() - 1, 1, [&](std::size_t s) {
    for_each_key(s, [&](std::size_t key, Index c) { columns_[sort.places[s][key]++] = c; });
  });
}

void TileCorrelations::score(Tile tile, Workspace& workspace, std::span<float> scores) const {
  const std::size_t levels = values_.size();
  std::uint8_t* const bytes = room_in(workspace, users_ * kernels::tile_rows).data();
  const auto spread = [&](bool is_present) {
    for (std::size_t key = tile.begin * levels; key < tile.end * levels; ++key) {
      std::uint8_t* const lane = bytes + key / levels - tile.begin;
      const std::uint8_t byte = is_present ? 1 + key % levels : 0;
      for (const std::size_t c :
           std::span(columns_).subspan(offsets_[key], offsets_[key + 1] - offsets_[key]))
        lane[c * kernels::tile_rows] = byte;
    }
  };
  spread(true);
  const bool is_ranked = measure_.kind == Measure::Kind::spearman;
  kernels::correlate_with_tile(
      {levels, offsets_.data(), columns_.data(), is_ranked ? nullptr : values_.data()}, bytes,
      measure_.support, scores);
  spread(false);
}

}  // namespace sparserec
