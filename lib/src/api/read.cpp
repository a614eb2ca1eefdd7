// Ratings and folds from files, and the folds that a folder comes with.
#include "sparserec/read.hpp"

#include <utility>

#include "base/fail.hpp"
#include "base/settings.hpp"
#include "data/reindex.hpp"
#include "distributed/shard_reader.hpp"
#include "io/sources/folder.hpp"
#include "io/split_folder.hpp"
#include "io/tables/metadata.hpp"
#include "linalg/csr.hpp"
#include "sparserec/split.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

std::vector<Location> metadata_files(const DataFiles& files, const ReadOptions& options) {
  return options.items.empty() ? files.metadata : std::vector<Location>{options.items};
}

Readers readers_of(const DataFiles& files, const ReadOptions& options) {
  Readers readers = files.readers;
  for (const std::vector<Location>& some : {files.ratings, metadata_files(files, options)}) {
    for (const Location& file : some) readers.restrict_to(Readers::of(file.path));
  }
  return readers;
}

Ratings read_ratings(const DataFiles& files, const ReadOptions& options, const Context& context) {
  Log log = ShardReader().read(files.ratings, nullptr, options, context).log;
  attach_metadata(log, metadata_files(files, options), options, context);
  log.provenance.readers = readers_of(files, options);
  return make_ratings(std::move(log), options.values, context);
}

Fold read_fold(const DataFiles& train, std::span<const Location> test, const ReadOptions& options,
               const Context& context) {
  ShardReader reader;
  auto [taught, parsed] = reader.read(train.ratings, nullptr, options, context);
  Log tested = reader.read(test, &parsed, options, context).log;
  widen(taught, unite(taught.users, tested.users), unite(taught.items, tested.items));
  attach_metadata(taught, metadata_files(train, options), options, context);
  widen(tested, taught.users, taught.items);
  tested.metadata = taught.metadata;
  taught.provenance.readers = readers_of(train, options);
  tested.provenance.readers =
      readers_of({{test.begin(), test.end()}, {}, taught.provenance.readers}, options);
  return make_fold(std::move(taught), std::move(tested), options.values, context);
}

/// Moves the pairs of `revealed` out of the fold's test part, into its histories.
void separate_histories(Fold& fold, const Ratings& revealed, const Context& context) {
  const SparseView both = fold.test.matrix();
  std::vector<std::uint8_t> flags(both.entries());
  for_each_entry(both, context, [&](Index user, Offset at) {
    const std::optional<Index> row = revealed.users().find(fold.test.users()[user]);
    const std::optional<Index> column = revealed.items().find(fold.test.items()[both.indices[at]]);
    flags[at] = row && column && find_entry(revealed.matrix().row(*row), *column);
  });
  fold.histories = fold.test.select(flags, context);
  for (std::uint8_t& flag : flags) flag ^= 1;
  fold.test = fold.test.select(flags, context);
}

Fold read_written_fold(const SplitFolder& folder, std::size_t number, ReadOptions options,
                       const Context& context) {
  const SplitRecord& record = folder.record();
  const ValueOptions given = options.values;
  if (!given.feedback && !given.scale && !given.liked && !given.zero)
    options.values = record.values;
  options.keep_unrated_items |= !record.cut_in_time.empty();
  options.values.ordered = given.ordered || record.values.ordered;

  const auto part = [&](std::string_view name) {
    return folder.locate(record.part_file(name, number));
  };
  DataFiles train{{part("train")}};
  if (record.has_items) train.metadata.push_back(folder.locate(SplitRecord::items_file));
  // Read along with the test part, the histories come under the same ids.
  std::vector test{part("test")};
  if (record.has_histories) test.push_back(part("histories"));
  Fold fold = read_fold(train, test, options, context);
  if (record.has_histories)
    separate_histories(fold, read_ratings(DataFiles{{test.back()}}, {}, context), context);
  fold.cut_in_time = record.cut_in_time;
  return fold;
}

Split all_folds(const fs::path& folder, const ReadOptions& options, const std::string& spec) {
  if (const std::optional<SplitFolder> written = SplitFolder::open(folder)) {
    const auto read = [=](std::size_t number, const Context& context) {
      return read_written_fold(*written, number, options, context);
    };
    return {written->record().folds, read, spec};
  }
  if (!fs::exists(folder) && folder != "-") {
    fail(ErrorCode::io, "cannot open {}: there is no such file or folder", folder.string());
  }
  const std::vector<DataFiles> folds = find_folds(folder);
  if (folds.empty()) {
    fail(ErrorCode::bad_data,
         "{} has no folds of its own. The split 'given' takes a folder with u1.base and u1.test, "
         "or with two files named alike but for 'train' and 'test'. Use another split, or ⟦test⟧.",
         folder.string());
  }
  const auto read = [=](std::size_t number, const Context& context) {
    const auto& [parts, metadata, readers] = folds[number];
    return read_fold({{parts.front()}, metadata, readers}, std::span(parts).subspan(1), options,
                     context);
  };
  return {folds.size(), read, spec};
}

}  // namespace

Ratings read_ratings(const fs::path& path, const ReadOptions& options, const Context& context) {
  return read_ratings(find_data_files(path), options, context);
}

Fold read_fold(const fs::path& train, const fs::path& test, const ReadOptions& options,
               const Context& context) {
  if (train == "-" && test == "-") {
    fail(ErrorCode::invalid_argument,
         "standard input cannot be both the training and the test file");
  }
  return read_fold(find_data_files(train), find_data_files(test).ratings, options, context);
}

Fold given_fold(const fs::path& train, const fs::path& test, const ReadOptions& options,
                const Context& context) {
  const fs::path folder = train.parent_path();
  const std::optional<SplitFolder> written = SplitFolder::open(folder);
  std::error_code ignored;
  for (std::size_t number = 0; written && number < written->record().folds; ++number) {
    if (train.filename() == written->record().part_file("train", number) &&
        fs::equivalent(test, folder / written->record().part_file("test", number), ignored)) {
      return read_written_fold(*written, number, options, context);
    }
  }
  return read_fold(train, test, options, context);
}

Split given_split(const fs::path& folder, std::string_view spec, const ReadOptions& options) {
  const Settings settings(spec, split_kind(spec).parameters);
  if (settings.name() != "given") {
    fail(ErrorCode::invalid_argument, "given_split takes the split 'given', not '{}'", spec);
  }
  Split all = all_folds(folder, options, settings.spec());
  if (settings.text("fold") == "all") return all;
  const std::size_t chosen = settings.integer("fold");
  if (chosen > all.size()) {
    fail(ErrorCode::bad_data, "{} has no fold {}; its last is {}", folder.string(), chosen,
         all.size());
  }
  const auto read = [=](std::size_t /*only*/, const Context& context) {
    return all.fold(chosen - 1, context);
  };
  return {1, read, all.spec()};
}

}  // namespace sparserec
