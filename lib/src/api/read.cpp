#include "sparserec/read.hpp"

#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "data/interpret.hpp"
#include "data/reindex.hpp"
#include "distributed/share.hpp"
#include "io/sources/folder.hpp"
#include "io/tables/layouts.hpp"
#include "io/tables/metadata.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

/// Ratings whose values are yet to be interpreted, and how their first file was read.
struct Reading {
  Ratings::Contents contents;
  Parsed parsed;
};

Parsed parse_file(const Location& file, RatingsBuilder& builder, const Parsed* precedent,
                  const ReadOptions& options, const Context& context) {
  if (std::error_code absent; file.path == "-" || fs::is_other(file.path, absent)) {
    require_one_machine(context, "reading standard input or a pipe", "name a file");
  }
  TableReader table(file, table_options(options), context);
  const Offset size_before = builder.size();
  Parsed parsed = parse_table({table, builder, options, context, precedent});
  if (sum_over_ranks(context, builder.size() - size_before) == 0 &&
      (parsed.layout == Layout::rows || parsed.layout == Layout::lists)) {
    fail(ErrorCode::bad_data, "{} holds no ratings", file.name());
  }
  const bool needs_ratings =
      options.values.feedback == Feedback::explicit_ratings ||
      (!options.values.feedback && precedent != nullptr && precedent->values == ValueKind::ratings);
  if (parsed.values == ValueKind::none && needs_ratings) {
    fail(ErrorCode::bad_data,
         "{} has no column of ratings, which explicit feedback needs. Name one with ⟦columns⟧, or "
         "give ⟦feedback=implicit⟧",
         file.name());
  }
  parsed.provenance.source = file.name();
  return parsed;
}

Reading read_files(std::span<const Location> files, const Parsed* precedent, UserRanges& ranges,
                   const ReadOptions& options, const Context& context) {
  validate(options.values);
  if (files.size() > 1) {
    require_one_machine(context,
                        "reading " + files[0].name() + " and " + files[1].name() + " as one",
                        "name one file");
  }
  RatingsBuilder builder(context);
  Parsed parsed = parse_file(files.front(), builder, precedent, options, context);
  Provenance provenance = parsed.provenance;
  for (const Location& file : files.subspan(1)) {
    const Provenance more = parse_file(file, builder, &parsed, options, context).provenance;
    provenance.source += " and " + more.source;
    for (const Message& note : more.notes)
      provenance.notes.push_back(more.source + ": " + note.marked());
  }
  const bool has_ratings =
      (precedent != nullptr ? *precedent : parsed).values == ValueKind::ratings;
  Ratings::Contents contents = std::move(builder).finish(options.values.feedback.value_or(
      has_ratings ? Feedback::explicit_ratings : Feedback::implicit));
  contents = ranges.deal(std::move(contents), context);
  provenance.duplicates = contents.provenance.duplicates;
  contents.provenance = std::move(provenance);
  return {std::move(contents), std::move(parsed)};
}

std::vector<Location> metadata_files(const DataFiles& files, const ReadOptions& options) {
  return options.items.empty() ? files.metadata : std::vector<Location>{options.items};
}

/// Takes the training part's pairs out of the test part.
Ratings without_overlap(Ratings::Contents test, const Ratings& train, const Context& context) {
  std::vector<std::uint8_t> keep(test.matrix.entries());
  for_each_entry(test.matrix, context, [&](Index user, Offset at) {
    keep[at] = find_entry(train.matrix().row(user), test.matrix.indices[at]) ? 0 : 1;
  });
  const Offset shared = shard_of(context, std::ranges::count(keep, 0)).total;
  if (shared == 0) return Ratings(std::move(test), context);
  if (shared == shard_of(context, keep.size()).total) {
    fail(ErrorCode::bad_data, "every pair of {} is also in {}, so nothing is left to test on",
         test.provenance.source, train.provenance().source);
  }
  test.provenance.notes.push_back(fmt::format(
      "pairs that are in both the training and the test file: {}. They are left out of the test",
      shared));
  return Ratings(std::move(test), context).select(keep, context);
}

Fold read_parts(const DataFiles& train_files, std::span<const Location> test_files,
                const ReadOptions& options, const Context& context) {
  UserRanges ranges;
  auto [train, parsed] = read_files(train_files.ratings, nullptr, ranges, options, context);
  interpret(train, options.values, context);
  Ratings::Contents test = read_files(test_files, &parsed, ranges, options, context).contents;
  test.interpretation = train.interpretation;
  test.provenance.doubts = train.provenance.doubts;
  apply_zero_option(test, options.values, context);

  widen(train, unite(train.users, test.users), unite(train.items, test.items));
  attach_metadata(train, metadata_files(train_files, options), options, context);
  widen(test, train.users, train.items);
  test.metadata = train.metadata;
  const Ratings training(std::move(train), context);
  return {training, without_overlap(std::move(test), training, context)};
}

}  // namespace

Ratings read_ratings(const fs::path& path, const ReadOptions& options, const Context& context) {
  return read_ratings(find_data_files(path), options, context);
}

Ratings read_ratings(const DataFiles& files, const ReadOptions& options, const Context& context) {
  UserRanges ranges;
  Ratings::Contents contents =
      read_files(files.ratings, nullptr, ranges, options, context).contents;
  interpret(contents, options.values, context);
  attach_metadata(contents, metadata_files(files, options), options, context);
  return Ratings(std::move(contents), context);
}

Fold read_fold(const fs::path& train, const fs::path& test, const ReadOptions& options,
               const Context& context) {
  if (train == "-" && test == "-") {
    fail(ErrorCode::invalid_argument,
         "standard input cannot be both the training and the test file");
  }
  return read_parts(find_data_files(train), find_data_files(test).ratings, options, context);
}

Fold read_fold(const DataFiles& files, const ReadOptions& options, const Context& context) {
  return read_parts({{files.ratings.front()}, files.metadata}, std::span(files.ratings).subspan(1),
                    options, context);
}

}  // namespace sparserec
