#include "recommend/labels.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {
namespace {

std::string values_name(std::size_t field) { return fmt::format("item.field-{}", field + 1); }

bool is_prose(const ItemField& field) {
  constexpr std::size_t most_mean_bytes = 100;
  std::size_t filled = 0;
  for (Index item = 0; item < field.values.size(); ++item) filled += !field.values[item].empty();
  return !field.is_labels && field.values.bytes().size() > most_mean_bytes * filled;
}

}  // namespace

void store_labels(const ItemMetadata& metadata, Arrays& arrays) {
  std::vector<std::string> names;
  for (const std::vector<ItemField>* fields : {&metadata.fields, &metadata.numbers}) {
    for (const ItemField& field : *fields) {
      if (field.name == "title" || is_prose(field)) continue;
      arrays.put(values_name(names.size()), field.values);
      names.push_back(field.name);
    }
  }
  arrays.put("fields", Texts(names));
}

StoredLabels::StoredLabels(const Arrays& arrays, Index items)
    : are_stored_(arrays.contains("fields")) {
  const Texts names = are_stored_ ? arrays.texts("fields") : Texts();
  for (Index f = 0; f < names.size(); ++f) {
    fields_.push_back({ascii_lower(names[f]), arrays.texts(values_name(f))});
    if (fields_.back().values.size() != items) fail_malformed_array(values_name(f));
  }
}

const FieldLabels& StoredLabels::field(std::string_view name) const {
  if (!are_stored_) {
    fail(ErrorCode::bad_data,
         "this model was saved before models kept their items' labels. For ⟦where⟧ and ⟦max_per⟧ "
         "it must be trained again");
  }
  if (fields_.empty()) {
    fail(ErrorCode::bad_data,
         "this model's items have no field '{}', nor any other with labels. Train it again with "
         "⟦items=FILE⟧",
         name);
  }
  const auto found = std::ranges::find(fields_, ascii_lower(name), &Field::name);
  if (found == fields_.end()) {
    const std::vector<std::string> names = mapped(fields_, &Field::name);
    fail(ErrorCode::bad_data,
         "the items have no field '{}'.{} Those with labels are {}; titles and prose have none.",
         name, did_you_mean(name, names), join(names, ", "));
  }
  return found->labels.get([&] { return labels_in(found->values); });
}

Index find_label(const FieldLabels& labels, std::string_view field, std::string_view label) {
  const auto found = std::ranges::find(labels.names, label);
  if (found != labels.names.end()) return found - labels.names.begin();

  constexpr std::size_t most_shown = 8;
  std::vector<std::string> commonest =
      mapped(descending_order(column_sizes(labels.of_items, {.threads = 1})),
             [&](Index number) { return labels.names[number]; });
  std::string advice = did_you_mean(label, commonest);
  if (advice.empty() && !commonest.empty()) {
    commonest.resize(std::min(commonest.size(), most_shown));
    advice = fmt::format(" Its commonest are '{}'.", join(commonest, "', '"));
  }
  fail(ErrorCode::bad_data, "no item has the label '{}' in {}.{}", label, field, advice);
}

}  // namespace sparserec
