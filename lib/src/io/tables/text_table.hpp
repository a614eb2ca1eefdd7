#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/sources/text_source.hpp"
#include "io/tables/records.hpp"

namespace sparserec {

struct TableOptions {
  std::string encoding;
  /// Otherwise it is found from the first lines.
  std::optional<Separator> separator;
  /// Turn it off for a table that may have one column, whose text may hold spaces.
  bool spaces_may_separate = true;
  /// Turn it on for a table in which most rows may have one field, and others more.
  bool few_rows_may_split = false;
  std::size_t skipped_lines = 0;
  /// The keys of JSON Lines, in place of those that the first lines have.
  std::vector<std::string> keys;
  /// Hears of a key that is none of the columns, which `names` holds. Any thread may call it.
  std::function<void(const Record& names, const Record& row, std::string_view key)> on_late_key;
};

/// Separated text. Of JSON Lines it gives each line as one field.
class TextTable final : public Table {
 public:
  TextTable(const Location& location, const TableOptions& options, const Context& context);

  const std::string& name() const override { return source_.name(); }
  std::string format() const override;
  Progress progress() const override { return source_.progress(); }
  void drop_rows(std::size_t count) override;
  std::vector<Piece*> next(std::size_t count) override;
  TextTable* lines() override { return this; }

  Separator separator() const { return separator_; }
  bool is_plain() const { return source_.is_plain(); }
  /// Passes over the rows of empty fields that stand above the sample's first.
  void skip_to_sample() { skip_lines(sample().front().line - source_.line()); }
  /// Passes over any number of lines that are blank or start with `mark`, and takes a new sample.
  void skip_comments(char mark);
  /// Has next() give only the rows within these lines. The sample stays that of the file's top.
  void keep_to(const LineRange& lines) { range_ = lines; }

 private:
  std::string_view first_lines(std::size_t count);
  void skip_lines(std::uint64_t count);
  void resample();
  void enter_range();
  Separator find_separator(const TableOptions& options);
  std::size_t piece_size(std::size_t ahead);
  std::vector<std::size_t> piece_bounds(std::size_t count);
  [[noreturn]] void fail_as_too_long(std::size_t ahead = 0) const;

  const Context& context_;
  TextSource source_;
  Separator separator_ = Separator::none;
  Records sampled_;
  std::deque<Records> pieces_;
  std::optional<LineRange> range_;
  bool is_in_range_ = false;
};

/// Whether a line is the first of a Matrix Market file.
bool is_matrix_market_banner(std::string_view line);

/// From its symbol or its name: ";", "tab".
Separator parse_separator(std::string_view text);

}  // namespace sparserec
