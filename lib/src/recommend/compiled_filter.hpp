// What an ItemFilter holds: all that can be worked out before a request comes.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "recommend/fitted_model.hpp"
#include "recommend/variety.hpp"
#include "sparserec/filter.hpp"

namespace sparserec {

/// FilterRules, by index. An item may be `no_index`.
struct IndexRules {
  std::optional<std::span<const Index>> only;
  std::span<const Index> exclude;
  std::span<const std::string> where;
  std::span<const std::string> max_per;
};

struct CompiledFilter {
  CompiledFilter(std::shared_ptr<const FittedModel> fitted, const IndexRules& rules);

  std::shared_ptr<const FittedModel> model;  ///< The rest points into it.
  Assortment assortment;
  std::vector<LabelCap> caps;
};

/// The parts of a filter that may be empty. It must outlive them.
struct FilterView {
  /// Throws ErrorCode::invalid_argument if the filter was compiled for another model.
  FilterView(const ItemFilter& filter, const FittedModel& model);

  const Assortment* assortment = nullptr;
  std::span<const LabelCap> caps;
};

}  // namespace sparserec
