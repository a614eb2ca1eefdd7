// A model's arrays, as its scorer opens them. The getters check a shape as those of Arrays do, and
// also declare what the array means: that is all that `learnt` knows of any model.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/settings.hpp"
#include "data/arrays.hpp"
#include "recommend/biases.hpp"
#include "recommend/catalogue.hpp"
#include "recommend/decay.hpp"
#include "sparserec/models.hpp"

namespace sparserec {

enum class Per { user, item };

/// Factors, or with a stride of 1 a single value, for each user or item.
struct RowTable {
  Per owner = Per::item;
  MatrixView rows;
};

/// items × items, with further values for each entry.
struct SparseWeights {
  SparseView matrix;
  std::vector<std::pair<std::string, std::span<const float>>> details;
};

/// Row and column k stand for `items[k]`, which ascend.
struct DenseWeights {
  MatrixView matrix;
  std::span<const Index> items;
};

using ModelTable = std::variant<RowTable, SparseWeights, DenseWeights>;
/// Takes an array's name and meaning, perhaps more than once.
using DeclareTable = std::function<void(const std::string&, const ModelTable&)>;
inline constexpr auto ignore_tables = [](const std::string& /*name*/, const ModelTable& /*table*/) {
};

/// A scorer may keep views of the arrays and a copy of the catalogue, but not these references.
struct StoredModel {
  const Settings& settings;
  Explains explains;
  Arrays arrays;
  const Catalogue& catalogue;
  DeclareTable declare;

  std::span<const float> values(Per owner, const std::string& name, std::size_t each = 1) const;
  MatrixView rows(Per owner, const std::string& name,
                  std::optional<std::size_t> columns = {}) const;
  /// Each detail is an array "name.detail".
  SparseView weights(const std::string& name, const std::vector<std::string>& details = {}) const;
  DenseWeights dense_weights(const std::string& name, const std::string& items_name) const;
  Baseline baseline() const;
  Decay decay() const {
    return is_decaying(settings) ? Decay(settings.real("half_life"), arrays.number("end"))
                                 : Decay();
  }
  StoredModel folder(const std::string& name) const;
};

}  // namespace sparserec
