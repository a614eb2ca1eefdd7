#include "api/lookup.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/memory.hpp"
#include "data/lookalikes.hpp"

namespace sparserec {

std::vector<Index> indices_of(const Ids& ids, std::span<const std::string> names) {
  return mapped(names, [&](const std::string& name) { return index_of(ids, name); });
}

std::vector<Index> filter_indices(const Ids& items, std::span<const std::string> names) {
  std::vector<Index> indices = indices_of(items, names);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (indices[i] == no_index) refuse_lookalike(items, names[i], "item");
  }
  return indices;
}

std::optional<std::vector<Index>> allowed_indices(
    const Ids& items, const std::optional<std::vector<std::string>>& names) {
  return names ? std::optional(filter_indices(items, *names)) : std::nullopt;
}

Index require_id(const Ids& ids, std::string_view id, std::string_view role) {
  const std::optional<Index> index = ids.find(id);
  if (!index) fail(ErrorCode::bad_data, "the model has no {} '{}'", role, id);
  return *index;
}

Query query_of(const FittedModel& model, Index user, const History& history, QueryStorage& storage,
               std::vector<std::string>& unknown_items) {
  for (const auto& [id, rating, time] : history) {
    if (time.has_value() != history.front().time.has_value()) {
      fail(ErrorCode::bad_data, "'{}': either every entry of a history has a time, or none has",
           id);
    }
    const float value = model.history_value(id, rating);
    const Index item = index_of(model.items(), id);
    item != no_index ? storage.add(item, value, time) : unknown_items.push_back(id);
  }
  return model.query_with_added(user, storage);
}

void in_windows(const FittedModel& model, Index rows, std::size_t count, std::string_view stage,
                const Context& context,
                FunctionRef<void(std::span<const Index>, const Context&)> answer) {
  // Many batches for each thread even out their work, unless the lists are long.
  const std::size_t picks =
      model.batch_size(count) * std::min<std::size_t>(count, model.items().size());
  const std::size_t batches =
      std::clamp<std::size_t>((1 << 14) / (picks + 1), 1, 16) * worker_count(context);
  const std::size_t window = batches * model.batch_size(count);
  const Context listing = holding(context, 1.5 * sizeof(Recommendation) * picks * batches);
  for (std::size_t first = 0; first < rows; first += window) {
    checkpoint(context, {stage, first, rows});
    answer(consecutive<Index>(std::min(window, rows - first), first), listing);
  }
}

}  // namespace sparserec
