#include "similarity/subgraph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/memory.hpp"
#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {
namespace {

// Both count all the entries of the users taken, since each must be looked at.
constexpr Offset wanted_entries = 300'000;
constexpr Offset most_entries = 2'000'000;

struct UserSample {
  std::vector<Index> users;
  Offset entries = 0;
  std::size_t stride = 1;  ///< Each stands for this many.
};

UserSample users_around(const Bipartite& graph, const Neighborhood& around) {
  const SparseView by_user = graph.by_user;
  const SparseView by_item = graph.by_item;
  UserSample sample;
  std::vector<bool> is_taken(by_user.rows);
  const auto take_users = [&](Index item) {
    for (const Index user : by_item.row(item).indices) {
      if (is_taken[user]) continue;
      is_taken[user] = true;
      sample.users.push_back(user);
      sample.entries += by_user.row_size(user);
    }
  };
  for (const Index member : around.members) take_users(member);
  sample.stride = block_count(sample.entries, most_entries);

  // The items that are nearest for what they cost come first.
  const std::vector<float> worth = mapped(consecutive(around.items.size()), [&](Index at) -> float {
    const std::span<const float> row = around.products.row(at);
    return std::reduce(row.begin(), row.end()) / std::sqrt(by_item.row_size(around.items[at]));
  });
  const double mean_row = 1.0 * sample.entries / sample.users.size();
  for (const Index at : descending_order(worth)) {
    if (sample.entries + mean_row * by_item.row_size(around.items[at]) <= wanted_entries)
      take_users(around.items[at]);
  }
  return sample;
}

}  // namespace

Bipartite subgraph(const Bipartite& graph, const Neighborhood& around, const Context& context) {
  const auto [users, entries, stride] = users_around(graph, around);
  const auto weight = static_cast<float>(std::sqrt(stride));
  SparseMatrix local{0, static_cast<Index>(around.items.size()), {0}};
  for (std::size_t u = 0; u < users.size(); u += stride) {
    const SparseRow row = graph.by_user.row(users[u]);
    Offset size = local.offsets.back();
    room_in(local.indices, size + row.size());
    room_in(local.values, size + row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Index place = local.indices[size] = around.places[row.indices[i]];
      local.values[size] = weight * row.values[i];
      size += place != no_index ? 1 : 0;
    }
    if (size > local.offsets.back() + 1) local.offsets.push_back(size);  // Or it links nothing.
  }
  local.rows = local.offsets.size() - 1;
  local.indices.resize(local.offsets.back());
  local.values.resize(local.offsets.back());
  SparseMatrix by_item = transpose(local, context);
  return {std::move(local), std::move(by_item)};
}

double subgraph_memory(double users, double entries) {
  const double share = std::min(1.0, most_entries / entries);
  const double linking = share * std::min(users, entries / 2);
  return users + 16 * share * entries + dense_bytes(linking, Neighborhood::most_members + 4);
}

}  // namespace sparserec
