#include "data/footprint.hpp"

#include "base/memory.hpp"

namespace sparserec {

double footprint(const Texts& texts) { return texts.bytes().size() + texts.ends().size_bytes(); }

double footprint(const Events& events) {
  return sparse_bytes(events.entries.rows, events.size()) + events.times.size_bytes();
}

double entry_footprint(const Ratings& ratings) {
  const Ratings::Contents& contents = ratings.contents();
  return footprint(contents.merged) + (contents.log ? footprint(*contents.log) : 0) +
         (contents.gross ? footprint(contents.gross->events) : 0);
}

double footprint(const Ratings& ratings) {
  double bytes = footprint(ratings.users().texts()) + footprint(ratings.items().texts());
  for (const ItemField& field : ratings.metadata().fields) bytes += footprint(field.values);
  for (const ItemField& field : ratings.metadata().numbers) bytes += footprint(field.values);
  return bytes + entry_footprint(ratings);
}

}  // namespace sparserec
