#include "io/tables/text_table.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/strings.hpp"
#include "io/tables/fields.hpp"

namespace sparserec {
namespace {

constexpr std::size_t piece_bytes = 1 << 18;

struct SeparatorName {
  Separator separator;
  std::string_view symbol;
  std::string_view name;
  std::string_view plural;
};

/// In order of preference.
constexpr std::array<SeparatorName, 7> separators{{
    {Separator::double_colon, "::", "::", "'::'"},
    {Separator::control_a, "\x01", "ctrl-a", "Ctrl-A"},
    {Separator::tab, "\t", "tab", "tabs"},
    {Separator::semicolon, ";", "semicolon", "semicolons"},
    {Separator::comma, ",", "comma", "commas"},
    {Separator::pipe, "|", "pipe", "pipes"},
    {Separator::spaces, " ", "space", "spaces"},
}};

const SeparatorName* find_name(std::string_view text) {
  const auto* const found = std::ranges::find_if(separators, [&](const SeparatorName& known) {
    return text == known.symbol || text == known.name;
  });
  return found == separators.end() ? nullptr : found;
}

/// A fault ends the sample, which may stop inside quotes. Reading proper reports the real ones.
std::vector<Record> take_sample(Records& records) {
  std::vector<Record> sample;
  try {
    while (const Record* record = records.next()) {
      if (record->width() > 0) sample.push_back(*record);
    }
  } catch (const Error&) {
    return sample;
  }
  return sample;
}

/// The evidence for a separator, strongest first.
struct Evidence {
  bool splits_most_rows = false;
  bool splits_every_row = false;
  bool is_rare_in_text = false;
  std::size_t numbers = 0;
  std::size_t rows_of_one_width = 0;

  auto operator<=>(const Evidence&) const = default;
};

Evidence weigh(Sample sample, Separator separator, bool few_rows_may_split) {
  Evidence evidence;
  std::size_t split = 0;
  for (const Record& row : sample) {
    split += row.fields.size() > 1 ? 1 : 0;
    evidence.numbers += std::ranges::count_if(row.fields, is_number);
  }
  if (split == 0 || (few_rows_may_split ? 20 : 2) * split < sample.size()) return {};
  evidence.splits_most_rows = true;
  evidence.splits_every_row = split == sample.size();
  evidence.is_rare_in_text = separator == Separator::double_colon || separator == Separator::tab ||
                             separator == Separator::control_a;
  evidence.rows_of_one_width = common_width(sample).rows;
  return evidence;
}

/// As in "1 2 3,5", whose comma separates nothing.
bool starts_with_three_numbers(Sample sample) {
  const Record& row = sample.back();
  return parse_number(row[0]) && parse_number(row[1]) && is_number(row[2]);
}

/// An id in braces is not followed by a quote, and JSON over several lines has a brace alone.
bool starts_as_json_lines(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.starts_with('{') && trim(text.substr(1, 20)).find_first_of("\"}") == 0;
}

/// A range of lines ends at a line end, which may lie inside a quoted field.
void require_closed_quotes(std::string_view rest, Separator separator, const TextSource& source,
                           std::size_t ahead) {
  const std::size_t whole = whole_records(rest, separator);
  if (whole == rest.size() || !rest.ends_with('\n')) return;
  fail(ErrorCode::bad_data,
       "{}, line {}: a quote opens here, and does not close in this share of the lines. Close it "
       "or, if fields hold line ends, remove those or read the file whole",
       source.name(), source.line(ahead + whole));
}

}  // namespace

TextTable::TextTable(const Location& location, const TableOptions& options, const Context& context)
    : context_(context), source_(location, options.encoding, context) {
  skip_lines(options.skipped_lines);
  // Excel's hint, such as "sep=;", is no part of the table.
  const std::string_view top = first_lines(1);
  const SeparatorName* const hint = top.starts_with("sep=") ? find_name(top.substr(4, 1)) : nullptr;
  if (hint != nullptr) skip_lines(1);
  if (options.separator || hint != nullptr) {
    separator_ = options.separator ? *options.separator : hint->separator;
  } else if (is_matrix_market_banner(top)) {
    separator_ = Separator::spaces;
  } else if (starts_as_json_lines(first_lines(sample_rows))) {
    separator_ = Separator::json;
  } else {
    separator_ = find_separator(options);
  }
  resample();
}

void TextTable::resample() {
  dropped_ = 0;
  sampled_.assign(first_lines(sample_rows), separator_, name(), source_.line());
  sample_ = take_sample(sampled_);
  if (!sample_.empty()) return;
  for_each([](const Record& row) {
    row.fail(
        "the table must start within the first lines. Pass over those above with ⟦skip_lines⟧");
  });
}

void TextTable::fail_as_too_long(std::size_t ahead) const {
  fail(ErrorCode::bad_data,
       "{}, line {}: the line is longer than the limit of {} MiB, or a quote in it never closes",
       name(), source_.line(ahead), max_line_bytes >> 20);
}

/// Fewer lines if they are very long, but always the first.
std::string_view TextTable::first_lines(std::size_t count) {
  std::size_t end = 0;
  for (std::size_t size = 4096;; size *= 2) {
    const std::string_view text = source_.peek(size);
    const bool is_all = text.size() < size;
    for (; count > 0; --count) {
      const std::size_t found = text.find_first_of("\r\n", end);
      if (found == std::string_view::npos || (found + 1 == size && text[found] == '\r')) break;
      end = found + (text.substr(found).starts_with("\r\n") ? 2 : 1);
    }
    if (count == 0 || (end > 0 && size >= max_line_bytes / 8 && !is_all))
      return text.substr(0, end);
    if (is_all) return text;
    if (size >= max_line_bytes) fail_as_too_long();
  }
}

void TextTable::skip_lines(std::uint64_t count) {
  for (; count > 0 && !source_.peek(1).empty(); --count) source_.advance(first_lines(1).size());
}

Separator TextTable::find_separator(const TableOptions& options) {
  const std::string_view text = first_lines(sample_rows);
  Separator best = Separator::none;
  Evidence strongest;
  for (const SeparatorName& candidate : separators) {
    const bool is_spaces = candidate.separator == Separator::spaces;
    if (is_spaces && !options.spaces_may_separate) continue;
    sampled_.assign(text, candidate.separator, name(), source_.line());
    const std::vector<Record> sample = take_sample(sampled_);
    const Evidence evidence = weigh(sample, candidate.separator, options.few_rows_may_split);
    if (!evidence.splits_most_rows) continue;
    // Text is full of spaces, so they separate only where nothing else does.
    const bool is_better = is_spaces
                               ? best == Separator::none ||
                                     (best == Separator::comma && starts_with_three_numbers(sample))
                               : evidence > strongest;
    if (!is_better) continue;
    best = candidate.separator;
    strongest = evidence;
  }
  return best;
}

void TextTable::drop_rows(std::size_t count) {
  if (count == 0) return;
  dropped_ += count;
  skip_lines(sample_[dropped_ - 1].last_line + 1 - source_.line());
}

void TextTable::skip_comments(char mark) {
  for (std::string_view line; !(line = first_lines(1)).empty(); source_.advance(line.size())) {
    const std::size_t start = line.find_first_not_of(" \t\r\n");
    if (start != std::string_view::npos && line[start] != mark) break;
  }
  resample();
}

void TextTable::enter_range() {
  is_in_range_ = true;
  const std::uint64_t first_row = source_.line();
  source_.keep_to(*range_);
  if (source_.line() < first_row) skip_lines(first_row - source_.line());
}

/// Of the whole records that start `ahead` bytes on; 0 at the end.
std::size_t TextTable::piece_size(std::size_t ahead) {
  for (std::size_t size = piece_bytes; size <= max_line_bytes; size *= 2) {
    const std::string_view text = source_.peek(ahead + size).substr(ahead);
    if (text.size() < size) {
      if (is_in_range_) require_closed_quotes(text, separator_, source_, ahead);
      return text.size();
    }
    const std::size_t whole =
        source_.has_quotes() ? whole_records(text, separator_) : whole_lines(text);
    if (whole > 0) return whole;
  }
  fail_as_too_long(ahead);
}

// A fault waits until its piece is the first. So the one that is reported does not depend on how
// many pieces are taken at once.
std::vector<std::size_t> TextTable::piece_bounds(std::size_t count) {
  source_.read_ahead(count * piece_bytes);
  std::vector<std::size_t> bounds{0};
  try {
    for (std::size_t size = 0; bounds.size() <= count && (size = piece_size(bounds.back())) > 0;) {
      bounds.push_back(bounds.back() + size);
    }
  } catch (const Error& error) {
    if (bounds.size() == 1 || error.code() != ErrorCode::bad_data) throw;
  }
  return bounds;
}

std::vector<Piece*> TextTable::next(std::size_t count) {
  if (range_ && !is_in_range_) enter_range();
  checkpoint(context_, source_.progress());
  const std::vector<std::size_t> bounds = piece_bounds(count);
  const std::string_view text = source_.peek(bounds.back());
  std::vector<std::uint64_t> line_ends(bounds.size() - 1);
  while (pieces_.size() < line_ends.size()) pieces_.emplace_back();
  parallel_for(context_, line_ends.size(), 1, [&](Block block) {
    const std::string_view piece = text.substr(0, bounds[block.end]).substr(bounds[block.begin]);
    line_ends[block.number] = count_line_ends(piece);
    pieces_[block.number].assign(piece, separator_, name(), 1);
  });
  std::vector<Piece*> pieces;
  for (std::size_t i = 0; i < line_ends.size(); ++i) {
    pieces.push_back(&pieces_[i]);
    pieces_[i].number_from(source_.line());
    source_.advance(bounds[i + 1] - bounds[i], line_ends[i]);
  }
  return pieces;
}

bool is_matrix_market_banner(std::string_view line) {
  return ascii_lower(trim(line).substr(0, 14)) == "%%matrixmarket";
}

Separator parse_separator(std::string_view text) {
  if (const SeparatorName* const found = find_name(text == "\\t" ? "tab" : text)) {
    return found->separator;
  }
  fail(ErrorCode::invalid_argument,
       "⟦separator⟧ must be comma, semicolon, tab, pipe, space or '::'; got '{}'", text);
}

std::string TextTable::format() const {
  const auto* const found = std::ranges::find(separators, separator_, &SeparatorName::separator);
  return fmt::format("separated by {}", found == separators.end() ? "line ends" : found->plural);
}

}  // namespace sparserec
