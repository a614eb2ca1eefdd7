#include "recommend/stored_model.hpp"

#include <algorithm>

namespace sparserec {

std::span<const float> StoredModel::values(Per owner, const std::string& name,
                                           std::size_t each) const {
  const auto all =
      arrays.vector<float>(name, each * (owner == Per::user ? catalogue.users : catalogue.items));
  declare(name, RowTable{owner, {all.data(), all.size() / each, each, each}});
  return all;
}

MatrixView StoredModel::rows(Per owner, const std::string& name,
                             std::optional<std::size_t> columns) const {
  const MatrixView all =
      arrays.matrix(name, owner == Per::user ? catalogue.users : catalogue.items, columns);
  declare(name, RowTable{owner, all});
  return all;
}

SparseView StoredModel::weights(const std::string& name,
                                const std::vector<std::string>& details) const {
  SparseWeights table{arrays.sparse(name, catalogue.items, catalogue.items)};
  const std::string prefix = name + '.';
  for (const std::string& detail : details) {
    table.details.emplace_back(detail,
                               arrays.vector<float>(prefix + detail, table.matrix.entries()));
  }
  declare(name, table);
  return table.matrix;
}

DenseWeights StoredModel::dense_weights(const std::string& name,
                                        const std::string& items_name) const {
  const std::span<const Index> items = arrays.indices(items_name, {}, catalogue.items);
  if (std::ranges::adjacent_find(items, std::greater_equal()) != items.end())
    fail_malformed_array(items_name);
  const DenseWeights table{arrays.matrix(name, items.size(), items.size()), items};
  declare(name, table);
  return table;
}

Baseline StoredModel::baseline() const {
  values(Per::item, "baseline.items");
  return Baseline::open(arrays, catalogue.items);
}

StoredModel StoredModel::folder(const std::string& name) const {
  const auto within = [outer = declare, name](const std::string& inner, const ModelTable& table) {
    outer(name + '/' + inner, table);
  };
  return {settings, explains, arrays.folder(name), catalogue, within};
}

}  // namespace sparserec
