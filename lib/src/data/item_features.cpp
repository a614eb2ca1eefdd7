#include "data/item_features.hpp"

#include <algorithm>
#include <string>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "data/id_table.hpp"
#include "data/text/tf_idf.hpp"

namespace sparserec {
namespace {

bool is_filled(const ItemField& field) { return !field.values.bytes().empty(); }

std::vector<ItemField> chosen_fields(const Settings& settings, const ItemMetadata& metadata) {
  if (settings.text("fields") == "all") return metadata.fields;
  const std::vector<std::string> names = mapped(names_of(metadata.fields), ascii_lower);
  std::vector<ItemField> chosen;
  for (const std::string_view name : settings.list("fields")) {
    const auto found = std::ranges::find(names, ascii_lower(name));
    if (found == names.end()) {
      fail(ErrorCode::invalid_argument, "{}: the items have no field '{}'.{} They have {}.",
           settings.name(), name, did_you_mean(name, names), join(names, ", "));
    }
    chosen.push_back(metadata.fields[found - names.begin()]);
  }
  return chosen;
}

void for_each_label(std::string_view value, WordVisitor visit) {
  for (const std::string_view label : split_at(value, '|')) {
    if (!trim(label).empty()) visit(trim(label));
  }
}

}  // namespace

std::vector<Parameter> with_feature_parameters(std::vector<Parameter> parameters) {
  parameters.push_back({.name = "fields",
                        .default_value = "all",
                        .help = "the fields of the items to use, such as [genres;title]"});
  parameters.push_back({.name = "language",
                        .default_value = "english",
                        .help = "the language of text other than titles; none keeps words whole"});
  return parameters;
}

bool has_features(const Ratings& ratings) {
  return std::ranges::any_of(ratings.metadata().fields, is_filled);
}

void require_features(const Settings& settings, const Ratings& ratings) {
  if (!has_features(ratings)) {
    fail(ErrorCode::bad_data,
         "{} needs the items' genres, tags or text, and this data has none. Give them with "
         "⟦items=FILE⟧.",
         settings.name());
  }
  if (std::ranges::none_of(chosen_fields(settings, ratings.metadata()), is_filled)) {
    fail(ErrorCode::bad_data, "{}: no item has anything in {}. Choose other fields.",
         settings.name(), settings.text("fields"));
  }
}

FieldLabels labels_in(const Texts& values) {
  IdTable numbers;
  FieldLabels labels;
  for (Index item = 0; item < values.size(); ++item) {
    std::vector<Index> own;
    for_each_label(values[item], [&](std::string_view label) {
      own.push_back(numbers.insert(label));
      if (own.back() == labels.names.size()) labels.names.emplace_back(label);
    });
    append_counts(own, labels.of_items);
  }
  labels.of_items.columns = labels.names.size();
  return labels;
}

std::optional<double> item_year(const ItemMetadata& metadata, Index item) {
  std::optional<double> year;
  for (const ItemField& field : metadata.fields) {
    const std::string_view text = trim(field.values[item]);
    if (field.name == "year" && !text.empty()) year = parse_number(text);
    if (field.name == "title" && !year && text.size() >= 6 && text[text.size() - 6] == '(') {
      year = parse_number(text.substr(text.size() - 5, 4));
    }
  }
  return year;
}

SparseMatrix item_features(const Settings& settings, const Ratings& ratings,
                           const Context& context) {
  const std::vector<ItemField> fields = chosen_fields(settings, ratings.metadata());
  const auto list_terms = [&](Index item, WordVisitor add) {
    Tokenizer prose(settings.text("language"));
    Tokenizer names("none");  // Every word of a title counts as it stands: "It", "Up", "Aliens".
    for (const ItemField& field : fields) {
      if (field.is_labels) {
        // The bar keeps a label apart from any word, and from the labels of other fields.
        for_each_label(field.values[item],
                       [&](std::string_view label) { add(field.name + '|' + ascii_lower(label)); });
      } else {
        Tokenizer& tokenizer = field.name == "title" ? names : prose;
        for (const std::string& term : tokenizer.terms(field.values[item])) add(term);
      }
    }
  };
  return tf_idf(count_terms(ratings.items().size(), list_terms, context), context).rows;
}

double feature_memory(const Ratings& ratings) {
  double bytes = 0;
  for (const ItemField& field : ratings.metadata().fields) bytes += field.values.bytes().size();
  return 8 * bytes + 32.0 * ratings.items().size();
}

}  // namespace sparserec
