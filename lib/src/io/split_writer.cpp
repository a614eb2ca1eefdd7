#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <set>
#include <system_error>

#include "base/fail.hpp"
#include "base/ordered_text.hpp"
#include "data/interpret.hpp"
#include "io/split_folder.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/formulas.hpp"
#include "sparserec/output_file.hpp"
#include "sparserec/split.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

/// Quotes whatever a reader might take for a separator, for padding or for a comment.
void append_field(std::string& text, std::string_view field) {
  const auto needs_quotes = [](unsigned char c) {
    return c <= ' ' || c == '"' || c == ',' || c == ';' || c == '|' || c == ':' || c == '#';
  };
  if (std::ranges::any_of(field, needs_quotes) || needs_guard(field))
    return append_quoted(text, field);
  text += field;
}

template <class Number>
void append_number(std::string& text, Number number) {
  std::array<char, 32> digits{};
  const char* const end = fmt::format_to(digits.data(), FMT_COMPILE(",{}"), number);
  text.append(digits.data(), end - digits.data());
}

/// With its returns, so that a part is netted when it is read, and can be cut again.
Ratings::Gross all_events(const Ratings& ratings) {
  const auto& gross = ratings.contents().gross;
  return gross ? *gross : Ratings::Gross{ratings.users(), ratings.items(), ratings.events()};
}

void append_events(const Ratings::Gross& log, Block block, std::string& text) {
  const auto& [matrix, times, owner] = log.events;
  Index user = std::ranges::upper_bound(matrix.offsets, block.begin) - matrix.offsets.begin() - 1;
  for (Offset at = block.begin; at < block.end; ++at) {
    while (matrix.offsets[user + 1] <= at) ++user;
    append_field(text, log.users[user]);
    text += ',';
    append_field(text, log.items[matrix.indices[at]]);
    if (is_rated(matrix.values[at])) {
      append_number(text, matrix.values[at]);
    } else {
      text.append(",").append(unrated_word);
    }
    if (!times.empty()) append_number(text, times[at]);
    text += '\n';
  }
}

/// Returns the number of rows.
Offset write_ratings(const Ratings& ratings, OutputFile& file, const Context& context) {
  const Ratings::Gross log = all_events(ratings);
  constexpr std::size_t grain = 16384;
  file.write(ratings.interpretation().is_explicit() ? "user,item,rating" : "user,item,count");
  file.write(log.events.times.empty() ? "\n" : ",timestamp\n");
  write_in_order(
      context, log.events.size(), grain,
      [&](Block block, std::string& text) { append_events(log, block, text); },
      [&](std::string_view text) { file.write(text); }, "writing the parts");
  return log.events.size();
}

void write_items(const Ratings& ratings, OutputFile& file) {
  const auto write_line = [&](std::string_view first, const auto& text_of) {
    std::string line;
    append_field(line, first);
    for (const ItemField& field : ratings.metadata().fields)
      append_field(line += ',', text_of(field));
    file.write(line += '\n');
  };
  write_line("item_id", [](const ItemField& field) { return field.name; });
  for (Index item = 0; item < ratings.items().size(); ++item) {
    write_line(ratings.items()[item], [&](const ItemField& field) { return field.values[item]; });
  }
}

/// Options under which any part reads as the whole did. Values in doubt stay in doubt.
ValueOptions settled_values(const Ratings& ratings) {
  if (!ratings.provenance().doubts.empty()) return {.ordered = ratings.is_ordered()};
  const Interpretation& meaning = ratings.interpretation();
  ValueOptions values{
      .feedback = meaning.feedback, .zero = ZeroMeans::rating, .ordered = ratings.is_ordered()};
  if (!meaning.is_explicit()) return values;
  if (meaning.scale.min < meaning.scale.max) values.scale = meaning.scale;
  values.liked = meaning.liked;
  return values;
}

void require_other_source(const fs::path& folder, const std::set<std::string>& names,
                          const fs::path& source) {
  const fs::path file = source == Location("-").name() ? "/dev/stdin" : source;
  std::error_code ignored;
  for (const std::string& name : names) {
    if (!fs::equivalent(folder / name, file, ignored)) continue;
    fail(ErrorCode::io,
         "the new parts would replace {}, which they come from. Choose another folder.",
         source.string());
  }
}

}  // namespace

std::vector<WrittenPart> write_split(const Split& split, const fs::path& folder,
                                     const Context& context) {
  std::optional<OutputFolder> files;
  SplitRecord record;
  std::vector<WrittenPart> written;
  for (std::size_t number = 0; number < split.size(); ++number) {
    const Fold fold = split.fold(number, context);
    if (fold.train.provenance().are_rows_in_doubt) require_no_doubts(fold.train);
    if (number == 0) {
      record = {split.size(), fold.histories.has_value(), !fold.train.metadata().fields.empty(),
                fold.cut_in_time, settled_values(fold.train)};
      Readers readers = fold.train.provenance().readers;
      readers.restrict_to(fold.test.provenance().readers);
      files.emplace(folder, "split", readers, context, std::string(SplitRecord::file));
      std::set<std::string> names = files->earlier();
      for (const std::string& name : record.files()) {
        files->check(name);
        names.insert(name);
      }
      require_other_source(folder, names, fold.train.provenance().source);
      if (record.has_items)
        write_items(fold.train, files->add(std::string(SplitRecord::items_file)));
    }
    const auto write_part = [&](const std::string& part, const Ratings& ratings) {
      const std::string name = record.part_file(part, number);
      written.push_back(
          {number + 1, part, folder / name, write_ratings(ratings, files->add(name), context)});
    };
    write_part("train", fold.train);
    write_part("test", fold.whole_test());
    if (fold.histories) write_part("histories", *fold.histories);
  }
  files->commit(record.text());
  return written;
}

}  // namespace sparserec
