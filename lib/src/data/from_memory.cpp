// Ratings from the triples, columns and matrices that a program holds.
#include <algorithm>
#include <atomic>
#include <concepts>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/sparse_structure.hpp"
#include "data/interpret.hpp"
#include "data/log_builder.hpp"

namespace sparserec {
namespace {

/// Throws unless the values can be ratings or counts, and says whether any is other than 1.
bool check_values(std::span<const float> values, std::string_view place, Offset first,
                  const ValueOptions& options) {
  bool has_values = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    has_values |= values[i] != 1;
    if (std::isfinite(values[i]) || (!is_rated(values[i]) && options.zero == ZeroMeans::unrated))
      continue;
    fail(ErrorCode::bad_data,
         "{} {}: the value {} is not finite. Interactions without a rating need ⟦zero=unrated⟧",
         place, first + i, values[i]);
  }
  return has_values;
}

Feedback choose_feedback(bool has_values, const ValueOptions& options) {
  const bool are_ratings = has_values && !options.returns;
  return options.feedback.value_or(are_ratings ? Feedback::explicit_ratings : Feedback::implicit);
}

Provenance in_memory(std::string format, const ValueOptions& options, const Context& context) {
  require_one_machine(context, "taking ratings from memory", "read them from a file");
  return {
      .source = "memory", .format = std::move(format), .is_feedback_inferred = !options.feedback};
}

/// `fill` puts a block of the events into an empty batch. It runs on all threads.
Ratings collect(std::size_t size, const std::string& place,
                FunctionRef<void(Block, RawEntries&)> fill, const ValueOptions& options,
                const Context& context) {
  constexpr std::size_t batch_size = 1 << 13;
  LogBuilder builder(context);
  std::vector<RawEntries> batches(16 * worker_count(context));
  std::atomic<bool> has_values = false;
  for (std::size_t first = 0; first < size; first = builder.size()) {
    const std::size_t count = std::min(size - first, batches.size() * batch_size);
    parallel_for(context, count, batch_size, [&](Block block) {
      RawEntries& batch = batches[block.number];
      batch.clear();
      fill({first + block.begin, first + block.end}, batch);
      if (check_values(batch.values, place, first + block.begin, options)) has_values = true;
    });
    builder.add(std::span(batches).first(block_count(count, batch_size)),
                {.done = first + count, .total = size});
  }
  Log log = std::move(builder).finish(choose_feedback(has_values, options));
  log.provenance = in_memory(place + 's', options, context);
  return make_ratings(std::move(log), options, context);
}

std::string_view as_text(std::string_view id, RawEntries& /*batch*/) { return id; }
std::string_view as_text(std::integral auto id, RawEntries& batch) { return batch.spell(id); }

template <class Id>
Ratings collect(std::span<const Triple<Id>> triples, const ValueOptions& options,
                const Context& context) {
  const auto fill = [&](Block block, RawEntries& batch) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const Triple<Id>& triple = triples[i];
      if (triple.time.has_value() != triples.front().time.has_value()) {
        fail(ErrorCode::bad_data, "triple {}: either every triple has a time, or none has", i);
      }
      batch.add(as_text(triple.user, batch), as_text(triple.item, batch), triple.value);
      if (triple.time) batch.times.push_back(*triple.time);
    }
  };
  return collect(triples.size(), "triple", fill, options, context);
}

/// Calls `use` with the array that a column holds, however deep in variants.
template <class Column, class Use>
auto with_array(const Column& column, const Use& use) {
  if constexpr (requires { column.index(); }) {
    return std::visit([&](const auto& inner) { return with_array(inner, use); }, column);
  } else {
    return use(column);
  }
}

std::size_t size_of(const auto& column) {
  return with_array(column, [](const auto& array) -> std::size_t { return array.size(); });
}

void append_ids(const IdColumn& column, Block block, RawEntries& batch,
                std::vector<std::string_view>& ids) {
  with_array(column, [&](const auto& array) {
    for (std::size_t i = block.begin; i < block.end; ++i) ids.push_back(as_text(array[i], batch));
  });
}

/// Throws for an integer that T cannot hold. `rule` says what it should have been.
template <class T>
void append_numbers(const auto& column, Block block, std::vector<T>& numbers,
                    std::string_view rule = {}) {
  with_array(column, [&](const auto& array) {
    for (std::size_t i = block.begin; i < std::min(block.end, array.size()); ++i) {
      if constexpr (std::integral<T>) {
        if (!std::in_range<T>(array[i]))
          fail(ErrorCode::bad_data, "entry {}: {} is not {}", i, array[i], rule);
      }
      numbers.push_back(static_cast<T>(array[i]));
    }
  });
}

/// The caller's array if its elements are as wide as T, and otherwise a copy in `storage`.
template <class T>
std::span<const T> borrow(const auto& column, std::vector<T>& storage, std::string_view rule = {}) {
  return with_array(column, [&]<class Given>(std::span<const Given> array) -> std::span<const T> {
    if (sizeof(Given) == sizeof(T)) return {reinterpret_cast<const T*>(array.data()), array.size()};
    storage.reserve(array.size());
    append_numbers(array, {0, array.size()}, storage, rule);
    return storage;
  });
}

/// The log of a matrix, as yet without its events.
Log numbered_log(SparseView matrix, const ValueOptions& options, const Context& context) {
  // Step by step: GCC 12 destroys a nested aggregate twice if a later initialiser throws.
  Log log{.users = Ids::numbered(matrix.rows, 0), .items = Ids::numbered(matrix.columns, 0)};
  log.feedback = choose_feedback(check_values(matrix.values, "entry", 0, options), options);
  log.provenance = in_memory("a CSR matrix", options, context);
  return log;
}

}  // namespace

Ratings Ratings::from_columns(const Columns& columns, const ValueOptions& options,
                              const Context& context) {
  const std::size_t size = size_of(columns.users);
  const auto fits = [&](const auto& column) {
    return size_of(column) == size || size_of(column) == 0;
  };
  if (size_of(columns.items) != size || !fits(columns.values) || !fits(columns.times)) {
    fail(ErrorCode::invalid_argument,
         "the columns differ in length: {} users, {} items, {} values and {} times", size,
         size_of(columns.items), size_of(columns.values), size_of(columns.times));
  }
  const auto fill = [&](Block block, RawEntries& batch) {
    append_ids(columns.users, block, batch, batch.users);
    append_ids(columns.items, block, batch, batch.items);
    append_numbers(columns.values, block, batch.values);
    batch.values.resize(block.size(), 1);
    append_numbers(columns.times, block, batch.times, "a time in seconds, from 1970 to 2105");
  };
  return collect(size, "row", fill, options, context);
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
  validate_structure(matrix, context);
  Log log = numbered_log(matrix, options, context);
  log.events.entries = std::move(matrix);
  return make_ratings(std::move(log), options, context);
}

Ratings Ratings::borrow_csr(const CsrArrays& arrays, const ValueOptions& options,
                            const Context& context) {
  validate(options);
  const auto storage = std::make_shared<std::pair<SparseMatrix, std::shared_ptr<const void>>>(
      SparseMatrix{.offsets = {}}, arrays.owner);
  SparseMatrix& copies = storage->first;
  const SparseView matrix{static_cast<Index>(std::max<std::size_t>(size_of(arrays.offsets), 1) - 1),
                          arrays.columns, borrow(arrays.offsets, copies.offsets, "an offset"),
                          borrow(arrays.indices, copies.indices, "the index of a column"),
                          borrow(arrays.values, copies.values)};
  validate_structure(matrix, context, RowOrder::any);
  Log log = numbered_log(matrix, options, context);

  bool must_change =
      options.ordered || options.zero == ZeroMeans::unrated || options.unrated || options.returns;
  for (Index row = 0; row < matrix.rows && !must_change; ++row)
    must_change = !ascends(matrix.row(row).indices);
  if (must_change) {
    const auto copy = [](auto values) { return std::vector(values.begin(), values.end()); };
    log.events.entries = {matrix.rows, matrix.columns, copy(matrix.offsets), copy(matrix.indices),
                          copy(matrix.values)};
    return make_ratings(std::move(log), options, context);
  }
  Contents contents{log.users, log.items, {matrix, {}, storage}};
  contents.interpretation.feedback = log.feedback;
  contents.options = options;
  contents.provenance = log.provenance;
  contents.provenance.is_borrowed = true;
  interpret(contents, context);
  return Ratings(std::move(contents), context);
}

}  // namespace sparserec
