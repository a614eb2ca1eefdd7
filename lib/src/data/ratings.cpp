#include "sparserec/ratings.hpp"

#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "data/interpret.hpp"
#include "data/ratings_builder.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

void check_value(float value, std::string_view place, std::size_t position,
                 const ValueOptions& options) {
  if (std::isfinite(value) || (!is_rated(value) && options.zero == ZeroMeans::unrated)) return;
  fail(ErrorCode::bad_data,
       "{} {}: the value {} is not finite. Interactions without a rating need ZeroMeans::unrated",
       place, position, value);
}

Ratings from_memory(Ratings::Contents contents, std::string format, const ValueOptions& options,
                    const Context& context) {
  require_one_machine(context, "taking ratings from memory", "read them from a file");
  contents.provenance.source = "memory";
  contents.provenance.format = std::move(format);
  interpret(contents, options, context);
  return Ratings(std::move(contents), context);
}

std::string_view as_text(const std::string& id, RawEntries& /*batch*/) { return id; }
std::string_view as_text(std::int64_t id, RawEntries& batch) { return batch.spell(id); }

template <class Id>
Ratings collect(std::span<const Triple<Id>> triples, const ValueOptions& options,
                const Context& context) {
  constexpr std::size_t batch_size = 1 << 16;
  RatingsBuilder builder(context);
  bool has_values = false;
  for (std::size_t first = 0; first < triples.size(); first += batch_size) {
    const std::size_t end = std::min(first + batch_size, triples.size());
    RawEntries batch;
    for (std::size_t i = first; i < end; ++i) {
      const Triple<Id>& triple = triples[i];
      check_value(triple.value, "triple", i, options);
      if (triple.time.has_value() != triples.front().time.has_value()) {
        fail(ErrorCode::bad_data, "triple {}: either every triple has a time, or none has", i);
      }
      batch.add(as_text(triple.user, batch), as_text(triple.item, batch), triple.value);
      if (triple.time) batch.times.push_back(*triple.time);
      has_values |= triple.value != Triple<Id>().value;
    }
    builder.add({&batch, 1}, {.done = end, .total = triples.size()});
  }
  const Feedback feedback =
      options.feedback.value_or(has_values ? Feedback::explicit_ratings : Feedback::implicit);
  return from_memory(std::move(builder).finish(feedback), "triples", options, context);
}

}  // namespace

Texts ItemMetadata::titles() const {
  const auto found = std::ranges::find(fields, "title", &ItemField::name);
  return found == fields.end() ? Texts() : found->values;
}

Ratings Ratings::from_triples(std::span<const Triple<std::string>> triples,
                              const ValueOptions& options, const Context& context) {
  return collect(triples, options, context);
}

Ratings Ratings::from_triples(std::span<const Triple<std::int64_t>> triples,
                              const ValueOptions& options, const Context& context) {
  return collect(triples, options, context);
}

Ratings Ratings::from_csr(SparseMatrix matrix, const ValueOptions& options,
                          const Context& context) {
  checkpoint(context);
  validate_structure(matrix, context);
  for (Offset at = 0; at < matrix.entries(); ++at) {
    check_value(matrix.values[at], "entry", at, options);
  }
  Contents contents{Ids::numbered(matrix.rows, 0), Ids::numbered(matrix.columns, 0)};
  contents.matrix = std::move(matrix);
  contents.interpretation.feedback = options.feedback.value_or(Feedback::explicit_ratings);
  return from_memory(std::move(contents), "a CSR matrix", options, context);
}

Ratings::Ratings(Contents contents, const Context& context)
    : contents_(std::make_shared<const Contents>(std::move(contents))) {
  validate_structure(matrix(), context);
  const auto require_equal = [](Offset have, Offset need, std::string_view what) {
    if (have != need) fail(ErrorCode::bad_data, "ratings need {} {}; got {}", need, what, have);
  };
  require_equal(users().size(), matrix().rows, "user ids");
  require_equal(items().size(), matrix().columns, "item ids");
  if (!times().empty()) require_equal(times().size(), size(), "times");
  for (const ItemField& field : metadata().fields) {
    require_equal(field.values.size(), items().size(), "values of " + field.name);
  }
}

Ratings Ratings::select(std::span<const std::uint8_t> keep, const Context& context) const {
  if (keep.size() != size()) {
    fail(ErrorCode::invalid_argument, "select needs a flag for each of {} entries; got {}", size(),
         keep.size());
  }
  SparseMatrix kept = filter_entries(matrix(), context, [&](Offset at) { return keep[at] != 0; });
  std::vector<Time> kept_times;
  if (!times().empty()) {
    resize_large(kept_times, kept.entries(), context);
    parallel_for(context, kept.rows, row_grain(matrix()), [&](Block rows) {
      Offset at = matrix().offsets[rows.begin];
      for (Offset to = kept.offsets[rows.begin]; to < kept.offsets[rows.end]; ++at) {
        kept_times[to] = times()[at];
        to += keep[at] != 0 ? 1 : 0;
      }
    });
  }
  return Ratings({users(), items(), std::move(kept), std::move(kept_times), interpretation(),
                  metadata(), provenance()},
                 context);
}

Ratings Ratings::rated(const Context& context) const {
  const std::span<const float> values = matrix().values;
  const auto with_value = parallel_sum<Offset>(context, size(), 1 << 16, [&](Block block) {
    return std::ranges::count_if(values.subspan(block.begin, block.size()),
                                 [](float value) { return is_rated(value); });
  });
  if (with_value == size()) return *this;
  std::vector<std::uint8_t> keep(size());
  std::ranges::transform(values, keep.begin(), is_rated);
  return select(keep, context);
}

}  // namespace sparserec
