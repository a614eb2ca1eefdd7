// The folds that a folder comes with.
#include "api/read.hpp"
#include "base/fail.hpp"
#include "base/settings.hpp"
#include "io/split_folder.hpp"
#include "linalg/csr.hpp"
#include "sparserec/split.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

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
