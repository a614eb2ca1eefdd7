#include "eval/validation.hpp"

#include <utility>

#include "base/settings.hpp"
#include "data/interpret.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

Texts pick(const Texts& texts, std::span<const Index> places) {
  std::vector<std::string_view> picked;
  picked.reserve(places.size());
  for (const Index place : places) picked.push_back(texts[place]);
  return Texts(picked);
}

}  // namespace

Ratings isolate(const Ratings& train, const ValueOptions& options, const Context& context) {
  const SparseView wide = train.matrix();
  Ratings::Contents contents{.times = {train.times().begin(), train.times().end()},
                             .interpretation = {train.interpretation().feedback},
                             .metadata = train.metadata()};
  SparseMatrix& matrix = contents.matrix;
  std::vector<Index> users;
  for (Index user = 0; user < wide.rows; ++user) {
    if (wide.row_size(user) == 0) continue;
    users.push_back(user);
    matrix.offsets.push_back(wide.offsets[user + 1]);
  }
  const std::vector<Index> counts = column_sizes(wide, context);
  std::vector<Index> items;
  std::vector<Index> renumbered(wide.columns);
  for (Index item = 0; item < wide.columns; ++item) {
    renumbered[item] = items.size();
    if (counts[item] > 0) items.push_back(item);
  }
  matrix.rows = users.size();
  matrix.columns = items.size();
  matrix.values.assign(wide.values.begin(), wide.values.end());
  matrix.indices.reserve(wide.entries());
  for (const Index item : wide.indices) matrix.indices.push_back(renumbered[item]);
  contents.users = Ids(pick(train.users().texts(), users));
  contents.items = Ids(pick(train.items().texts(), items));
  for (ItemField& field : contents.metadata.fields) field.values = pick(field.values, items);

  interpret(contents, options);
  contents.provenance = train.provenance();  // Doubts are those of the data as it was read.
  return Ratings(std::move(contents));
}

std::string validation_split(std::string_view test_split) {
  const std::string name = spec_name(test_split);
  if (name == "last" || name == "users" || name == "items") return std::string(test_split);
  return name == "time" ? "time" : "holdout";
}

}  // namespace sparserec
