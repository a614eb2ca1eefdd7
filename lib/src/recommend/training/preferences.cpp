#include "recommend/training/preferences.hpp"

#include "base/loops.hpp"

namespace sparserec {

PreferenceGrid::PreferenceGrid(SparseView chosen)
    : chosen_(chosen),
      grid_(chosen),
      items_(consecutive(chosen.columns)),
      band_of_(chosen.columns),
      cells_(grid_.side() * grid_.side()) {}

double PreferenceGrid::sweep(const Random& random, const Context& context,
                             FunctionRef<double(std::span<const kernels::Preference>)> work) {
  draw_bands(random.at(0));
  parallel_for(context, grid_.side(), 1,
               [&](Block stripe) { draw_stripe(stripe.number, random.at(1).at(stripe.number)); });
  return grid_.sweep(random.at(2), context,
                     [&](Cell cell) { return work(cells_[grid_.number(cell)]); });
}

void PreferenceGrid::draw_bands(Random random) {
  random.shuffle(std::span(items_));
  for (std::size_t number = 0; number < grid_.side(); ++number) {
    for (const Index item : band(number)) band_of_[item] = number;
  }
}

std::span<const Index> PreferenceGrid::band(std::size_t number) const {
  const auto start = [&](std::size_t n) {
    return items_.data() + items_.size() * n / grid_.side();
  };
  return {start(number), start(number + 1)};
}

void PreferenceGrid::draw_stripe(std::size_t stripe, Random random) {
  const auto cells = std::span(cells_).subspan(grid_.number({stripe, 0}), grid_.side());
  std::vector<std::span<const Index>> bands;
  for (std::vector<kernels::Preference>& cell : cells) {
    cell.clear();
    bands.push_back(band(bands.size()));
  }
  std::vector<std::uint8_t> has(chosen_.columns);
  grid_.for_each_user(stripe, [&](Index user) {
    const auto [items, chances] = chosen_.row(user);
    for (const Index item : items) has[item] = 1;
    for (std::size_t j = 0; j < items.size(); ++j) {
      if (chances[j] < 1 && random.uniform() >= chances[j]) continue;
      const Index item = items[j];
      const std::span<const Index> others = bands[band_of_[item]];
      for (int tries = 0; tries < max_tries_for_other; ++tries) {
        const Index other = others[random.below(others.size())];
        if (has[other] != 0) continue;
        cells[band_of_[item]].push_back({user, item, other});
        break;
      }
    }
    for (const Index item : items) has[item] = 0;
  });
  for (std::vector<kernels::Preference>& cell : cells) random.shuffle(std::span(cell));
}

}  // namespace sparserec
