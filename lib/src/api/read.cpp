#include "api/read.hpp"

#include <utility>

#include "base/fail.hpp"
#include "data/reindex.hpp"
#include "distributed/shard_reader.hpp"
#include "io/tables/metadata.hpp"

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

}  // namespace

Ratings read_ratings(const fs::path& path, const ReadOptions& options, const Context& context) {
  return read_ratings(find_data_files(path), options, context);
}

Ratings read_ratings(const DataFiles& files, const ReadOptions& options, const Context& context) {
  Log log = ShardReader().read(files.ratings, nullptr, options, context).log;
  attach_metadata(log, metadata_files(files, options), options, context);
  log.provenance.readers = readers_of(files, options);
  return make_ratings(std::move(log), options.values, context);
}

Fold read_fold(const fs::path& train, const fs::path& test, const ReadOptions& options,
               const Context& context) {
  if (train == "-" && test == "-") {
    fail(ErrorCode::invalid_argument,
         "standard input cannot be both the training and the test file");
  }
  return read_fold(find_data_files(train), find_data_files(test).ratings, options, context);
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

}  // namespace sparserec
