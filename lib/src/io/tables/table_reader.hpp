// The one way in for every table, large or small:
//
//   TableReader table(path, {.encoding = encoding}, context);
//   if (is_header(table.sample())) table.drop_rows(1);
//   table.for_each([&](const Record& row) { use(row.id(0, "item"), read_value(row, 1)); });
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "io/sources/text_source.hpp"
#include "io/tables/records.hpp"

namespace sparserec {

struct TableOptions {
  std::string encoding;
  /// Otherwise it is found from the first lines.
  std::optional<Separator> separator;
  /// Turn it off for a table that may have one column, whose text may hold spaces.
  bool spaces_may_separate = true;
  std::size_t skipped_lines = 0;
};

using Sample = std::span<const Record>;

class TableReader {
 public:
  TableReader(const Location& location, const TableOptions& options, const Context& context);

  const std::string& name() const { return source_.name(); }
  Separator separator() const { return separator_; }
  bool is_plain() const { return source_.is_plain(); }
  Progress progress() const { return source_.progress(); }
  /// The first rows that are not blank, to judge the table by. They are still to be read.
  Sample sample() const { return Sample(sample_).subspan(dropped_); }
  /// Passes over the first rows of the sample, such as a header. They stay valid.
  void drop_rows(std::size_t count);
  /// Passes over the rows of empty fields that stand above the sample's first.
  void skip_to_sample() { skip_lines(sample().front().line - source_.line()); }
  /// Passes over any number of lines that are blank or start with `mark`, and takes a new sample.
  void skip_comments(char mark);

  /// Has next() give only the rows within these lines. The sample stays that of the file's top.
  void keep_to(const LineRange& lines) { range_ = lines; }

  /// Takes the next pieces of the text, which can then be split in parallel. Returns how many.
  std::size_t next(std::span<Records> pieces);
  /// Visits each remaining row that is not blank.
  void for_each(FunctionRef<void(const Record&)> visit);

 private:
  std::string_view first_lines(std::size_t count);
  void skip_lines(std::uint64_t count);
  void resample();
  void enter_range();
  Separator find_separator(bool spaces_may_separate);
  std::size_t piece_size(std::size_t ahead);
  std::vector<std::size_t> piece_bounds(std::size_t count);
  [[noreturn]] void fail_as_too_long(std::size_t ahead = 0) const;

  const Context& context_;
  TextSource source_;
  Separator separator_ = Separator::none;
  Records sampled_;
  std::vector<Record> sample_;
  std::size_t dropped_ = 0;
  std::optional<LineRange> range_;
  bool is_in_range_ = false;
};

/// Whether a line is the first of a Matrix Market file.
bool is_matrix_market_banner(std::string_view line);

/// From its symbol or its name: ";", "tab".
Separator parse_separator(std::string_view text);
/// "commas"
std::string_view describe(Separator separator);

/// The commonest width of the rows, and how many have it. Ties go to the wider.
struct CommonWidth {
  std::size_t width = 0;
  std::size_t rows = 0;
};
CommonWidth common_width(Sample sample);

}  // namespace sparserec
