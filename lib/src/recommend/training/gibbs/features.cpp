#include "recommend/training/gibbs/features.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string_view>

#include "base/strings.hpp"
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

/// From a field `year`, or a title that ends like "(1995)".
std::optional<double> year_position(const ItemMetadata& metadata, Index item) {
  std::optional<double> year;
  for (const ItemField& field : metadata.fields) {
    const std::string_view text = trim(field.values[item]);
    if (field.name == "year" && !text.empty()) year = parse_number(text);
    if (field.name == "title" && !year && text.size() >= 6 && text[text.size() - 6] == '(') {
      year = parse_number(text.substr(text.size() - 5, 4));
    }
  }
  const double position = (year.value_or(0) - first_year) / years_a_knot;
  return position >= 0 && position < year_knots - 1 ? std::optional(position) : std::nullopt;
}

/// Numbers the labels of one field as they turn up.
class Labels {
 public:
  explicit Labels(const Texts& texts) {
    for (Index item = 0; item < texts.size(); ++item) {
      std::vector<Index>& own = of_item_.emplace_back();
      for (std::string_view rest = texts[item]; !rest.empty();) {
        const std::string_view label = rest.substr(0, rest.find('|'));
        rest.remove_prefix(std::min(rest.size(), label.size() + 1));
        own.push_back(numbers_.try_emplace(label, size()).first->second);
      }
      std::ranges::sort(own);
      own.erase(std::ranges::unique(own).begin(), own.end());
    }
  }

  Index size() const { return static_cast<Index>(numbers_.size()); }

  void describe(Index item, Index first_feature, Add add) const {
    const float value = 1 / std::sqrt(static_cast<float>(of_item_[item].size()));
    for (const Index label : of_item_[item]) add(first_feature + label, value);
  }

 private:
  std::map<std::string_view, Index> numbers_;
  std::vector<std::vector<Index>> of_item_;
};

}  // namespace

Index history_features(Index columns) { return columns + 1 + count_knots; }

void describe_history(std::span<const Index> seen, Index columns, Add add) {
  const auto count = static_cast<float>(seen.size());
  for (const Index column : seen) add(column, 1 / std::sqrt(count));
  add(columns, 1);
  interpolate(columns + 1, std::log2(count), add);
}

Features describe_rows(SparseView seen, SparseView rated, const ItemMetadata& metadata,
                       const Context& context) {
  const Index first_year_knot = history_features(seen.columns);
  std::vector<Index> ends{seen.columns, seen.columns + 1, first_year_knot};
  if (!metadata.fields.empty()) ends.push_back(first_year_knot + year_knots);
  std::map<Index, Labels> fields;  // By their first feature.
  for (const ItemField& field : metadata.fields) {
    if (!field.is_labels) continue;
    Labels labels(field.values);
    if (labels.size() == 0) continue;
    const Index first = ends.back();
    ends.push_back(first + labels.size());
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
      if (const auto year = year_position(metadata, row)) interpolate(first_year_knot, *year, add);
      for (const auto& [first, labels] : fields) labels.describe(row, first, add);
    }
    features.offsets.push_back(features.indices.size());
  }
  return {transpose(features, context), std::move(ends)};
}

}  // namespace sparserec::gibbs
