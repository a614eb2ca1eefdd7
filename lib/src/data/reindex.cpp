#include "data/reindex.hpp"

#include <numeric>
#include <utility>

#include "base/fail.hpp"

namespace sparserec {
namespace {

/// Where each of `narrow` stands in `wide`.
std::vector<Index> places(const Ids& narrow, const Ids& wide) {
  std::vector<Index> found(narrow.size());
  Index at = 0;
  for (Index i = 0; i < narrow.size(); ++i) {
    while (at < wide.size() && wide[at] != narrow[i]) ++at;
    if (at == wide.size()) fail(ErrorCode::invalid_argument, "the wider ids lack '{}'", narrow[i]);
    found[i] = at;
  }
  return found;
}

}  // namespace

Ids unite(const Ids& a, const Ids& b) {
  std::vector<std::string_view> all;
  Index j = 0;
  for (Index i = 0; i < a.size(); ++i) {
    while (j < b.size() && Ids::before(b[j], a[i])) all.push_back(b[j++]);
    if (j < b.size() && b[j] == a[i]) ++j;
    all.push_back(a[i]);
  }
  while (j < b.size()) all.push_back(b[j++]);
  return all.size() == a.size() ? a : Ids(Texts(all));
}

void widen(Ratings::Contents& contents, const Ids& users, const Ids& items) {
  SparseMatrix& matrix = contents.matrix;
  const std::vector<Index> row_of = places(contents.users, users);
  std::vector<Offset> offsets(users.size() + Offset{1});
  for (Index row = 0; row < matrix.rows; ++row) offsets[row_of[row] + 1] = matrix.row(row).size();
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  matrix.offsets = std::move(offsets);
  matrix.rows = users.size();
  contents.users = users;

  if (items.size() == matrix.columns) return;
  const std::vector<Index> column_of = places(contents.items, items);
  for (Index& column : matrix.indices) column = column_of[column];
  for (ItemField& field : contents.metadata.fields) {
    std::vector<std::string_view> values(items.size());
    for (Index item = 0; item < matrix.columns; ++item)
      values[column_of[item]] = field.values[item];
    field.values = Texts(values);
  }
  matrix.columns = items.size();
  contents.items = items;
}

Ratings widen(const Ratings& ratings, const Ids& users, const Ids& items) {
  const auto copy = [](auto values) { return std::vector(values.begin(), values.end()); };
  const SparseView view = ratings.matrix();
  Ratings::Contents contents{
      ratings.users(),
      ratings.items(),
      {view.rows, view.columns, copy(view.offsets), copy(view.indices), copy(view.values)},
      copy(ratings.times()),
      ratings.interpretation(),
      ratings.metadata(),
      ratings.provenance()};
  widen(contents, users, items);
  return Ratings(std::move(contents));
}

}  // namespace sparserec
