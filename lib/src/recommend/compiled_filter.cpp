#include "recommend/compiled_filter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

/// FIELD=LABEL|LABEL, or the same with !=.
void keep_where(std::string_view condition, const StoredLabels& stored, ItemSet& allowed) {
  const std::size_t sign = condition.find('=');
  if (sign == npos || sign == 0 || condition[sign - 1] == '<' || condition[sign - 1] == '>') {
    fail(ErrorCode::invalid_argument,
         "⟦where⟧ takes FIELD=LABEL, as in genres=Horror, and compares no numbers; got '{}'",
         condition);
  }
  const bool is_negated = condition[sign - 1] == '!';
  const std::string_view field = trim(condition.substr(0, is_negated ? sign - 1 : sign));
  const FieldLabels& labels = stored.field(field);
  std::vector<bool> is_named(labels.names.size());
  for (const std::string_view label : split_at(condition.substr(sign + 1), '|'))
    is_named[find_label(labels, field, trim(label))] = true;
  for (Index item = 0; item < allowed.size(); ++item) {
    const bool has_one = std::ranges::any_of(labels.of_items.row(item).indices,
                                             [&](Index label) -> bool { return is_named[label]; });
    if (has_one == is_negated) allowed[item] = false;
  }
}

/// FIELD=N
LabelCap parse_cap(std::string_view cap, const StoredLabels& stored) {
  const std::size_t sign = cap.find('=');
  const double most = sign == npos ? 0 : parse_number(trim(cap.substr(sign + 1))).value_or(0);
  if (most < 1 || most > no_index || most != std::floor(most)) {
    fail(ErrorCode::invalid_argument,
         "⟦max_per⟧ takes FIELD=N with a whole N from 1, as in brand=2; got '{}'", cap);
  }
  return {stored.field(trim(cap.substr(0, sign))).of_items, static_cast<std::size_t>(most)};
}

}  // namespace

CompiledFilter::CompiledFilter(std::shared_ptr<const FittedModel> fitted, const IndexRules& rules)
    : model(std::move(fitted)) {
  ItemSet allowed(model->items().size(), !rules.only);
  const auto mark = [&](std::span<const Index> items, bool is_allowed) {
    for (const Index item : items) {
      if (item != no_index) allowed[item] = is_allowed;
    }
  };
  if (rules.only) mark(*rules.only, true);
  mark(rules.exclude, false);
  for (const std::string& condition : rules.where) keep_where(condition, model->labels(), allowed);
  for (const std::string& cap : rules.max_per) caps.push_back(parse_cap(cap, model->labels()));
  assortment = model->assortment(std::move(allowed));
}

FilterView::FilterView(const ItemFilter& filter, const FittedModel& model) {
  const CompiledFilter* const compiled = filter.compiled();
  if (compiled == nullptr) return;
  if (compiled->model.get() != &model) {
    fail(ErrorCode::invalid_argument,
         "this filter was compiled for another model. Compile it again for each that you load");
  }
  assortment = &compiled->assortment;
  caps = compiled->caps;
}

}  // namespace sparserec
