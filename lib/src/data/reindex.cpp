#include "data/reindex.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "data/counts.hpp"

namespace sparserec {
namespace {

void change_values(ItemMetadata& metadata, FunctionRef<Texts(const Texts&)> change) {
  for (std::vector<ItemField>* fields : {&metadata.fields, &metadata.numbers}) {
    for (ItemField& field : *fields) field.values = change(field.values);
  }
}

template <class Keep>
Texts pick(const Texts& texts, const Keep& keep) {
  std::vector<std::string_view> picked;
  for (Index i = 0; i < texts.size(); ++i) {
    if (keep(i)) picked.push_back(texts[i]);
  }
  return picked.size() == texts.size() ? texts : Texts(picked);
}

/// The rows that `events` loses are empty, so only its offsets and indices change.
void narrow_events(Events& events, const Renumbering& items, Index columns,
                   const Context& context) {
  const auto storage = std::make_shared<std::pair<SparseMatrix, Events>>(SparseMatrix(), events);
  SparseMatrix& own = storage->first;
  SparseView& entries = events.entries;
  own.offsets.clear();
  std::ranges::unique_copy(entries.offsets, std::back_inserter(own.offsets));
  if (!items.is_identity()) {
    resize_large(own.indices, entries.entries(), context);
    for_each_entry(entries, context, [&](Index /*user*/, Offset at) {
      own.indices[at] = items.narrow(entries.indices[at]);
    });
    entries.indices = own.indices;
  }
  entries = {static_cast<Index>(own.offsets.size() - 1), columns, own.offsets, entries.indices,
             entries.values};
  events.owner = storage;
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

Renumbering::Renumbering(const Ids& narrow, const Ids& wide) {
  if (narrow.size() == wide.size()) return;
  narrow_of_.assign(wide.size(), no_index);
  for (Index i = 0, at = 0; i < narrow.size(); ++i) {
    while (at < wide.size() && wide[at] != narrow[i]) ++at;
    if (at == wide.size()) fail(ErrorCode::invalid_argument, "the wider ids lack '{}'", narrow[i]);
    wide_of_.push_back(at);
    narrow_of_[at] = i;
  }
}

void widen(Log& log, const Ids& users, const Ids& items) {
  SparseMatrix& entries = log.events.entries;
  const Renumbering rows(log.users, users);
  std::vector<Offset> offsets(users.size() + Offset{1});
  for (Index row = 0; row < entries.rows; ++row)
    offsets[rows.widen(row) + 1] = entries.row(row).size();
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  entries.offsets = std::move(offsets);
  entries.rows = users.size();
  log.users = users;

  const Renumbering columns(log.items, items);
  if (columns.is_identity()) return;
  for (Index& column : entries.indices) column = columns.widen(column);
  change_values(log.metadata, [&](const Texts& before) {
    std::vector<std::string_view> values(items.size());
    for (Index item = 0; item < entries.columns; ++item) values[columns.widen(item)] = before[item];
    return Texts(values);
  });
  entries.columns = items.size();
  log.items = items;
}

Ratings narrow(const Ratings& ratings, FunctionRef<bool(Index item)> keeps,
               const Context& context) {
  const std::vector<Index> counts = count_entries(ratings.matrix(), context).by_item;
  const auto keeps_item = [&](Index item) { return counts[item] > 0 || keeps(item); };
  Ratings::Contents contents = ratings.contents();
  contents.users = Ids(pick(ratings.users().texts(),
                            [&](Index user) { return ratings.matrix().row_size(user) > 0; }));
  contents.items = Ids(pick(ratings.items().texts(), keeps_item));
  change_values(contents.metadata, [&](const Texts& values) { return pick(values, keeps_item); });

  const Renumbering items(contents.items, ratings.items());
  narrow_events(contents.merged, items, contents.items.size(), context);
  if (contents.log) narrow_events(*contents.log, items, contents.items.size(), context);
  return Ratings(std::move(contents), context);
}

}  // namespace sparserec
