// Arrays are told apart by their names and shapes, so that this knows no model.
#include "sparserec/learnt.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "recommend/fitted_model.hpp"

namespace sparserec {
namespace {

/// The largest weights of each row. Row and column k stand for `subset[k]`.
SparseMatrix largest_weights(MatrixView dense, std::span<const Index> subset, Index items,
                             std::size_t count, const Context& context) {
  std::vector<std::vector<Ranked>> best(items);
  parallel_for(context, subset.size(), 64, [&](Block block) {
    for (std::size_t k = block.begin; k < block.end; ++k) {
      Shortlist list(count, {.excluded = subset.subspan(k, 1)});
      list.offer(subset, dense.row(k).first(subset.size()));
      best[k] = std::move(list).take();
      std::ranges::sort(best[k], {}, &Ranked::item);
    }
  });
  SparseMatrix weights{items, items};
  for (std::size_t item = 0, k = 0; item < items; ++item) {
    if (k < subset.size() && subset[k] == item) {
      for (const Ranked& neighbor : best[k++]) {
        weights.indices.push_back(neighbor.item);
        weights.values.push_back(neighbor.score);
      }
    }
    weights.offsets.push_back(weights.indices.size());
  }
  return weights;
}

class Collector {
 public:
  Collector(const FittedModel& model, std::size_t dense_neighbors, const Context& context)
      : arrays_(model.arrays().folder("model")),
        users_(model.users().size()),
        items_(model.items().size()),
        dense_neighbors_(dense_neighbors),
        context_(context) {}

  Learnt collect() && {
    for (const auto& [path, array] : arrays_.all()) {
      if (array.type == ElementType::f64 && array.bytes.size() == sizeof(double)) {
        learnt_.numbers.emplace_back(path, arrays_.number(path));
      } else if (array.type == ElementType::f32) {
        add(path.ends_with(".values") ? path.substr(0, path.rfind('.')) : path);
      }
    }
    return std::move(learnt_);
  }

 private:
  void add(const std::string& name) {
    const std::string folder = name.substr(0, name.rfind('/') + 1);
    const std::string_view leaf = std::string_view(name).substr(folder.size());
    const bool is_of_users = leaf.starts_with("user.");
    const bool is_of_items = leaf.starts_with("item.") || leaf.ends_with(".items");
    if (arrays_.contains(name + ".offsets")) {
      if (leaf.ends_with("neighbors") || leaf == "weights" || leaf == "rules")
        add_sparse(name, is_of_users);
    } else if (is_of_users || is_of_items) {
      add_rows(name, is_of_users);
    } else if (leaf == "weights" && arrays_.contains(name + ".columns")) {
      add_dense(name, folder + "items");
    }
  }

  void add_rows(const std::string& name, bool is_of_users) {
    const std::size_t rows = is_of_users ? users_ : items_;
    if (!arrays_.contains(name + ".columns")) {
      const auto values = arrays_.vector<float>(name);
      if (values.size() == rows) learnt_.rows.push_back({name, is_of_users, 1, 1, values});
    } else if (const MatrixView matrix = arrays_.matrix(name, rows); matrix.columns > 0) {
      learnt_.rows.push_back(
          {name, is_of_users, matrix.columns, matrix.stride, {matrix.data, rows * matrix.stride}});
    }
  }

  void add_sparse(const std::string& name, bool is_of_users) {
    if (is_of_users || arrays_.vector<Offset>(name + ".offsets").size() != items_ + 1U) return;
    const SparseView view = arrays_.sparse(name, items_, items_);
    learnt_.weights.push_back({name,
                               {items_,
                                items_,
                                {view.offsets.begin(), view.offsets.end()},
                                {view.indices.begin(), view.indices.end()},
                                {view.values.begin(), view.values.end()}}});
    for (const auto& [path, array] : arrays_.all()) {
      if (!path.starts_with(name + '.') || array.type != ElementType::f32) continue;
      const std::string detail = path.substr(name.size() + 1);
      if (detail == "values") continue;
      if (!std::ranges::all_of(detail, [](char c) { return c >= 'a' && c <= 'z'; }))
        fail_malformed_array(name);
      learnt_.weights.back().details.emplace_back(detail,
                                                  arrays_.vector<float>(path, view.entries()));
    }
  }

  void add_dense(const std::string& name, const std::string& subset_name) {
    if (!arrays_.contains(subset_name)) return;
    const std::span<const Index> subset = arrays_.indices(subset_name, {}, items_);
    const MatrixView dense = arrays_.matrix(name, subset.size(), subset.size());
    learnt_.weights.push_back(
        {name, largest_weights(dense, subset, items_, dense_neighbors_, context_)});
  }

  Arrays arrays_;
  Index users_;
  Index items_;
  std::size_t dense_neighbors_;
  const Context& context_;
  Learnt learnt_;
};

}  // namespace

Learnt learnt(const Model& model, std::size_t dense_neighbors, const Context& context) {
  return Collector(model.fitted(), dense_neighbors, context).collect();
}

std::vector<StoredArray> stored_arrays(const Model& model) {
  std::vector<StoredArray> stored;
  for (const auto& [name, array] : model.fitted().arrays().all()) {
    stored.push_back({name, array.bytes.size()});
  }
  return stored;
}

}  // namespace sparserec
