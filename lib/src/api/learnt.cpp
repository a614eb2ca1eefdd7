// The model is opened once more, and its scorer declares what each array means.
#include "sparserec/learnt.hpp"

#include <map>

#include "linalg/csr.hpp"
#include "recommend/fitted_model.hpp"

namespace sparserec {
namespace {

/// The largest weights of each row, off the diagonal.
SparseMatrix largest_weights(const DenseWeights& dense, Index items, std::size_t count,
                             const Context& context) {
  PerWorker<Selector> selectors(context);
  return compute_rows(items, items, {}, context, [&](Index item, Block block) {
    Selector& selector = selectors.get(block, TopK{count, TopK::any_score});
    selector.clear();
    if (const auto k = find_entry({dense.items}, item)) {
      const std::span<const float> row = dense.matrix.row(*k).first(dense.items.size());
      selector.offer(row.first(*k), dense.items);
      selector.offer(row.subspan(*k + 1), dense.items.subspan(*k + 1));
    }
    return selector.best();
  });
}

}  // namespace

Learnt learnt(const Model& model, std::size_t dense_neighbors, const Context& context) {
  const FittedModel& fitted = model.fitted();
  const Arrays arrays = fitted.arrays().folder("model");
  std::map<std::string, ModelTable> tables;
  fitted.recipe().open(
      arrays, fitted.catalogue(),
      [&](const std::string& name, const ModelTable& table) { tables[name] = table; });

  Learnt found;
  for (const auto& [name, array] : arrays.all()) {
    if (array.is_number()) found.numbers.emplace_back(name, arrays.number(name));
  }
  for (const auto& [name, table] : tables) {
    if (const auto* sparse = std::get_if<SparseWeights>(&table)) {
      found.weights.push_back({name, copy_of(sparse->matrix, context), sparse->details});
    } else if (const auto* dense = std::get_if<DenseWeights>(&table)) {
      found.weights.push_back(
          {name, largest_weights(*dense, fitted.items().size(), dense_neighbors, context)});
    } else if (const auto [owner, m] = std::get<RowTable>(table); m.rows * m.columns > 0) {
      found.rows.push_back(
          {name, owner == Per::user, m.columns, m.stride, {m.data, m.rows * m.stride}});
    }
  }
  return found;
}

std::vector<StoredArray> stored_arrays(const Model& model) {
  std::vector<StoredArray> stored;
  for (const auto& [name, array] : model.fitted().arrays().all()) {
    stored.push_back({name, array.bytes.size()});
  }
  return stored;
}

}  // namespace sparserec
