#include "recommend/training/gibbs/features.hpp"

#include <cmath>
#include <map>

#include "data/item_features.hpp"
#include "linalg/csr.hpp"

namespace sparserec::gibbs {
namespace {

using Add = FunctionRef<void(Index, float)>;

constexpr Index count_knots = 34;  // One for each power of two.
constexpr Index year_knots = 64;
constexpr double first_year = 1800;
constexpr double years_a_knot = 4;

/// Shares a weight of 1 between the knots on either side, so that the effect is piecewise linear.
void interpolate(Index first_knot, double position, Add add) {
  const auto below = static_cast<Index>(position);
  const auto excess = static_cast<float>(position - below);
  add(first_knot + below, 1 - excess);
  if (excess > 0) add(first_knot + below + 1, excess);
}

void describe_year(double year, Index first_knot, Add add) {
  const double position = (year - first_year) / years_a_knot;
  if (position >= 0 && position < year_knots - 1) interpolate(first_knot, position, add);
}

/// 1/√n for each of n members.
void describe_set(std::span<const Index> members, Index first_feature, Add add) {
  const float value = 1 / std::sqrt(static_cast<float>(members.size()));
  for (const Index member : members) add(first_feature + member, value);
}

}  // namespace

Index history_features(Index columns) { return columns + 1 + count_knots; }

void describe_history(std::span<const Index> seen, Index columns, Add add) {
  describe_set(seen, 0, add);
  add(columns, 1);
  interpolate(columns + 1, std::log2(static_cast<float>(seen.size())), add);
}

Features describe_rows(SparseView seen, SparseView rated, const ItemMetadata& metadata,
                       const Context& context) {
  const Index first_year_knot = history_features(seen.columns);
  std::vector<Index> ends{seen.columns, seen.columns + 1, first_year_knot};
  if (!metadata.fields.empty()) ends.push_back(first_year_knot + year_knots);
  std::map<Index, SparseMatrix> fields;  // By their first feature.
  for (const ItemField& field : metadata.fields) {
    if (!field.is_labels) continue;
    SparseMatrix labels = labels_in(field.values).of_items;
    if (labels.columns == 0) continue;
    const Index first = ends.back();
    ends.push_back(first + labels.columns);
    fields.emplace(first, std::move(labels));
  }

  SparseMatrix features{seen.rows, ends.back()};
  const auto add = [&](Index feature, float value) {
    features.indices.push_back(feature);
    features.values.push_back(value);
  };
  for (Index row = 0; row < seen.rows; ++row) {
    if (rated.row_size(row) > 0) {
      describe_history(seen.row(row).indices, seen.columns, add);
      if (const auto year = item_year(metadata, row)) describe_year(*year, first_year_knot, add);
      for (const auto& [first, labels] : fields) describe_set(labels.row(row).indices, first, add);
    }
    features.offsets.push_back(features.indices.size());
  }
  return {transpose(features, context), std::move(ends)};
}

}  // namespace sparserec::gibbs
