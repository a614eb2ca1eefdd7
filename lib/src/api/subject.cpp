#include "api/subject.hpp"

#include <algorithm>
#include <tuple>

#include "base/fail.hpp"

namespace sparserec {

Subject::Subject(const FittedModel& model, std::optional<Index> user) : is_unknown_user_(!user) {
  if (user) query_ = model.query(*user, storage_);
}

Subject::Subject(const FittedModel& model, const History& history) {
  std::vector<std::tuple<Index, std::size_t, float>> entries;  // Item, place and value.
  entries.reserve(history.size());
  for (const Interaction& entry : history) {
    const float value = history_value(entry, model.catalogue());
    if (const auto item = model.items().find(entry.item)) {
      entries.emplace_back(*item, entries.size(), value);
    } else {
      unknown_items_.push_back(entry.item);
    }
  }
  std::ranges::sort(entries);

  const Interpretation& meaning = model.catalogue().interpretation;
  for (const auto& [item, place, value] : entries) {
    if (items_.empty() || items_.back() != item) {
      items_.push_back(item);
      values_.push_back(value);
    } else if (is_rated(value)) {
      const bool adds = !meaning.is_explicit() && is_rated(values_.back());
      values_.back() = adds ? values_.back() + value : value;
    }
  }
  query_ = storage_.make(std::nullopt, {items_, values_}, meaning);
}

float history_value(const Interaction& entry, const Catalogue& catalogue) {
  constexpr float largest_count = 1e15F;
  const Interpretation& meaning = catalogue.interpretation;
  const float value = entry.rating.value_or(meaning.is_explicit() ? meaning.scale.max : 1);
  const bool is_in_range = meaning.is_explicit() ? value == meaning.scale.clip(value)
                                                 : value > 0 && value <= largest_count;
  if (is_in_range || !is_rated(value)) return value;
  // Training data that has entries without a rating wrote them as 0.
  if (value == 0 && !std::ranges::equal(catalogue.support, catalogue.ratings)) return unrated;
  if (!meaning.is_explicit()) {
    fail(ErrorCode::bad_data, "'{}' has a count of {}; it must be above 0 and at most {:g}",
         entry.item, value, largest_count);
  }
  fail(ErrorCode::bad_data,
       "'{}' is rated {}, and this model's scale is {} to {}. Correct the rating, or train with a "
       "wider ⟦scale⟧",
       entry.item, value, meaning.scale.min, meaning.scale.max);
}

}  // namespace sparserec
