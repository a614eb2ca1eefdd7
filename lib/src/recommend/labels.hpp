// The items' metadata in a model, for filters. Each part of a value between bars is a label.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/lazy.hpp"
#include "data/arrays.hpp"
#include "data/item_features.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

/// Titles and prose are left out.
void store_labels(const ItemMetadata& metadata, Arrays& arrays);

class StoredLabels {
 public:
  StoredLabels(const Arrays& arrays, Index items);

  /// Throws ErrorCode::bad_data, with the near names, if the model has no such field.
  const FieldLabels& field(std::string_view name) const;

 private:
  struct Field {
    std::string name;
    Texts values;
    Lazy<FieldLabels> labels;
  };

  bool are_stored_;
  std::vector<Field> fields_;
};

/// The label's number. Throws ErrorCode::bad_data, with the near ones, if no item has it.
Index find_label(const FieldLabels& labels, std::string_view field, std::string_view label);

}  // namespace sparserec
