// Ratings and folds from files, and the folds that a folder comes with.
#include "sparserec/read.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/fail.hpp"
#include "base/settings.hpp"
#include "data/events.hpp"
#include "data/lookalikes.hpp"
#include "data/reindex.hpp"
#include "distributed/shard_reader.hpp"
#include "io/arrow/abi.hpp"
#include "io/metadata.hpp"
#include "io/sources/folder.hpp"
#include "io/split_folder.hpp"
#include "io/tables/column_names.hpp"
#include "sparserec/split.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

struct ReleaseStream {
  void operator()(ArrowArrayStream* stream) const {
    if (stream->release != nullptr) stream->release(stream);
  }
};
/// Releases a caller's stream if reading fails before it gets there.
using StreamGuard = std::unique_ptr<ArrowArrayStream, ReleaseStream>;

std::vector<TableSource> item_tables(const DataFiles& files, const ReadOptions& options) {
  if (options.item_stream != nullptr) return {TableSource(*options.item_stream)};
  return options.items.empty() ? files.metadata : std::vector{find_item_table(options.items)};
}

/// Whoever may read a part must also be let through the folders between it and the one named.
Readers readers_of(std::span<const TableSource> tables, Readers readers) {
  for (const TableSource& table : tables) {
    for (const Location& file : table.parts) {
      readers.restrict_to(Readers::of(file.path));
      for (fs::path folder = file.path.parent_path();
           table.name != file.name() && folder.string().starts_with(table.name) &&
           folder.has_filename();
           folder = folder.parent_path()) {
        readers.restrict_to(Readers::of(folder));
      }
    }
  }
  return readers;
}

void complete(Log& log, const DataFiles& files, const ReadOptions& options,
              const Context& context) {
  const std::vector<TableSource> items = item_tables(files, options);
  attach_metadata(log, items, options, context);
  if (const std::vector<std::string>& others = files.passed_over; !others.empty()) {
    log.provenance.notes.emplace_back(
        fmt::format("not read from that folder: {}. To read several, name them",
                    list_fields({.fields = {others.begin(), others.end()}})));
  }
  log.provenance.readers = readers_of(items, readers_of(files.ratings, files.readers));
}

Ratings read_ratings(const DataFiles& files, ReadOptions options, const Context& context) {
  const StreamGuard items(options.item_stream);
  auto [log, parsed, values] = ShardReader().read(files.ratings, nullptr, options, context);
  options.keep_unrated_items |= options.keep_unrated_items_of_logs &&
                                log.feedback == Feedback::implicit &&
                                times_vary(log.events.times, context);
  complete(log, files, options, context);
  Ratings ratings = make_ratings(std::move(log), values, context);
  if (ratings.provenance().returns == 0) return ratings;
  // Those whose every purchase came back are no longer users or items.
  const auto keeps = [&](Index item) {
    return options.keep_unrated_items && ratings.metadata().describes(item);
  };
  return narrow(ratings, keeps, context);
}

enum class Writer { anyone, write_split };

Fold read_fold(const DataFiles& train, std::span<const TableSource> test, Writer writer,
               const ReadOptions& options, const Context& context,
               std::span<const TableSource> histories = {}) {
  const StreamGuard items(options.item_stream);
  ShardReader reader;
  auto [taught, parsed, values] = reader.read(train.ratings, nullptr, options, context);
  Log tested = reader.read(test, &parsed, options, context).log;
  std::optional<Log> revealed;
  if (!histories.empty()) revealed = reader.read(histories, &parsed, options, context).log;
  Provenance& provenance = taught.provenance;
  if (writer == Writer::write_split) {
    // Its rows were settled before they were written.
    provenance = {provenance.source, provenance.format};
    tested.provenance = {tested.provenance.source, tested.provenance.format};
    provenance.first_row = parsed.first ? parsed.first->describe(parsed.values) : "";
  } else {
    refuse_respelt(taught.users, tested.users, "user");
    refuse_respelt(taught.items, tested.items, "item");
  }
  if (tested.provenance.are_rows_in_doubt && provenance.doubts.empty()) {
    provenance.doubts.emplace_back(tested.provenance.source + ": " +
                                   tested.provenance.doubts.front().marked());
    provenance.are_rows_in_doubt = true;
  }
  widen(taught, unite(taught.users, tested.users), unite(taught.items, tested.items));
  if (revealed)
    widen(taught, unite(taught.users, revealed->users), unite(taught.items, revealed->items));
  complete(taught, train, options, context);
  widen(tested, taught.users, taught.items);
  tested.metadata = taught.metadata;
  tested.provenance.readers = readers_of(test, provenance.readers);
  if (revealed) {
    widen(*revealed, taught.users, taught.items);
    revealed->metadata = taught.metadata;
    revealed->provenance = tested.provenance;
  }
  return make_fold(std::move(taught), std::move(tested), std::move(revealed), values, context);
}

Fold read_written_fold(const SplitFolder& folder, std::size_t number, ReadOptions options,
                       const Context& context) {
  const SplitRecord& record = folder.record();
  const ValueOptions given = options.values;
  if (!given.feedback && !given.scale && !given.liked && !given.zero)
    options.values = record.values;
  options.keep_unrated_items |= !record.cut_in_time.empty();
  options.values.ordered = given.ordered || record.values.ordered;
  options.values.unrated = given.unrated;
  options.values.returns = given.returns;
  options.events.clear();
  options.time_format = "seconds";

  const auto part = [&](std::string_view name) {
    return folder.locate(record.part_file(name, number));
  };
  DataFiles train{{part("train")}};
  if (record.has_items) train.metadata.emplace_back(folder.locate(SplitRecord::items_file));
  const std::vector<TableSource> test{part("test")};
  std::vector<TableSource> histories;
  if (record.has_histories) histories.emplace_back(part("histories"));
  Fold fold = read_fold(train, test, Writer::write_split, options, context, histories);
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
    const auto& [parts, metadata, readers, others] = folds[number];
    return read_fold({{parts.front()}, metadata, readers}, std::span(parts).subspan(1),
                     Writer::anyone, options, context);
  };
  return {folds.size(), read, spec};
}

}  // namespace

std::optional<std::string> column_role(std::string_view name) {
  const std::optional<NamedRole> named = role_of(name);
  return named ? std::optional<std::string>(name_of(named->role)) : std::nullopt;
}

Ratings read_ratings(const fs::path& path, const ReadOptions& options, const Context& context) {
  return read_ratings(find_data_files(path), options, context);
}

Ratings read_ratings(std::span<const fs::path> paths, const ReadOptions& options,
                     const Context& context) {
  return read_ratings(find_data_files(paths), options, context);
}

Ratings read_ratings(ArrowArrayStream& stream, const ReadOptions& options, const Context& context) {
  const StreamGuard ratings(&stream);
  return read_ratings(DataFiles{{TableSource(stream)}}, options, context);
}

Ratings describe_items(const Ratings& ratings, const ReadOptions& options, const Context& context) {
  const StreamGuard items(options.item_stream);
  const std::vector<std::uint8_t> all(ratings.events().size(), 1);
  Log log{ratings.users(), ratings.items(), select_events(ratings.events(), all, context),
          ratings.interpretation().feedback};
  log.provenance = ratings.provenance();
  log.provenance.is_borrowed = false;
  log.provenance.notes.clear();
  log.provenance.doubts.clear();
  complete(log, {.readers = log.provenance.readers}, options, context);
  return make_ratings(std::move(log), ratings.contents().options, context);
}

Fold read_fold(std::span<const fs::path> train, const fs::path& test, const ReadOptions& options,
               const Context& context) {
  return read_fold(TableInput{{train.begin(), train.end()}}, TableInput{{test}}, options, context);
}

Fold read_fold(const fs::path& train, const fs::path& test, const ReadOptions& options,
               const Context& context) {
  return read_fold(std::span(&train, 1), test, options, context);
}

Fold read_fold(const TableInput& train, const TableInput& test, const ReadOptions& options,
               const Context& context) {
  const StreamGuard train_stream(train.stream);
  const StreamGuard test_stream(test.stream);
  if (std::ranges::count(train.paths, "-") > 0 && std::ranges::count(test.paths, "-") > 0) {
    fail(ErrorCode::invalid_argument,
         "standard input cannot be both the training and the test file");
  }
  const auto files_of = [](const TableInput& input) {
    return input.stream != nullptr ? DataFiles{{TableSource(*input.stream)}}
                                   : find_data_files(input.paths);
  };
  return read_fold(files_of(train), files_of(test).ratings, Writer::anyone, options, context);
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
