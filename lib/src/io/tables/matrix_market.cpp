// The Matrix Market exchange format (Boisvert, Pozo and Remington 1996), for real matrices.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <limits>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/parsing.hpp"

namespace sparserec {
namespace {

enum class Symmetry { general, symmetric, skew };

struct Banner {
  bool is_array = false;
  bool is_pattern = false;
  Symmetry symmetry = Symmetry::general;
};

Banner read_banner(const Record& row) {
  const auto choose = [&](std::size_t field, std::initializer_list<std::string_view> words) {
    const std::string word = ascii_lower(row[field]);
    const std::size_t place = std::ranges::find(words, word) - words.begin();
    if (place == words.size()) {
      row.fail(field,
               fmt::format("a Matrix Market banner needs {} here; got {}",
                           fmt::join(words.begin(), words.end(), " or "), excerpt(row[field])));
    }
    return place;
  };
  choose(0, {"%%matrixmarket"});
  choose(1, {"matrix"});
  const Banner banner{choose(2, {"coordinate", "array"}) == 1,
                      choose(3, {"pattern", "real", "double", "integer", "unsigned-integer"}) == 0,
                      static_cast<Symmetry>(choose(4, {"general", "symmetric", "skew-symmetric"}))};
  if (banner.is_array && banner.is_pattern) row.fail(3, "an array cannot be a pattern");
  return banner;
}

Offset read_whole(const Record& row, std::size_t field, Offset least, Offset most) {
  const std::string_view text = row[field];
  Offset number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size() || number < least ||
      number > most) {
    row.fail(field,
             fmt::format("{} is not a whole number from {} to {}", excerpt(text), least, most));
  }
  return number;
}

class MatrixParser {
 public:
  MatrixParser(Banner banner, const Record& size, const ReadOptions& options)
      : banner_(banner), missing_(options.missing) {
    read_size(size);
  }

  void parse(Piece& piece, RawEntries& entries) {
    Offset count = 0;
    while (const Record* row = piece.next()) {
      if ((*row)[0].starts_with('%')) continue;
      banner_.is_array ? add_next_cell(*row, entries) : add_coordinates(*row, entries);
      ++count;
    }
    found_ += count;
  }

  /// The header's size is believed only as far as the entries that came with it make it likely.
  void finish(const Parsing& parsing, Provenance& provenance) const {
    if (found_ != promised_) {
      fail(ErrorCode::bad_data, "{}: its size line promises {} entries, and it holds {}",
           parsing.table.name(), promised_, found_.load());
    }
    if (rows_ + columns_ > 8 * found_ + 1'000'000) {
      provenance.notes.push_back(fmt::format(
          "the matrix is {} by {}, and nearly empty; rows and columns with no entry are left out",
          rows_, columns_));
      return;
    }
    for (Offset row = 1; row <= rows_; ++row) parsing.builder.add_user(std::to_string(row));
    for (Offset item = 1; item <= columns_; ++item) parsing.builder.add_item(std::to_string(item));
  }

 private:
  void read_size(const Record& row) {
    require_fields(row, banner_.is_array ? 2 : 3);
    constexpr Offset most = std::numeric_limits<Index>::max() - 2;
    rows_ = read_whole(row, 0, 1, most);
    columns_ = read_whole(row, 1, 1, most);
    if (banner_.symmetry != Symmetry::general && rows_ != columns_) {
      row.fail("a symmetric matrix must be square");
    }
    if (!banner_.is_array) {
      promised_ = read_whole(row, 2, 0, std::numeric_limits<Offset>::max());
    } else if (banner_.symmetry == Symmetry::general) {
      promised_ = rows_ * columns_;
    } else {
      promised_ = rows_ * (banner_.symmetry == Symmetry::skew ? rows_ - 1 : rows_ + 1) / 2;
    }
    next_row_ = top_of(next_column_);
  }

  static void require_fields(const Record& row, std::size_t count) {
    if (row.fields.size() == count) return;
    row.fail(fmt::format("this line needs {} fields; it has {}", count, row.fields.size()));
  }

  /// An array goes column by column, and a symmetric one holds only its lower triangle.
  Offset top_of(Offset column) const {
    if (banner_.symmetry == Symmetry::general) return 1;
    return banner_.symmetry == Symmetry::skew ? column + 1 : column;
  }

  void add_next_cell(const Record& row, RawEntries& entries) {
    require_fields(row, 1);
    add(entries.spell(next_row_), entries.spell(next_column_), row, 0, entries);
    if (++next_row_ > rows_) next_row_ = top_of(++next_column_);
  }

  void add_coordinates(const Record& row, RawEntries& entries) const {
    require_fields(row, banner_.is_pattern ? 2 : 3);
    const auto id = [&](std::size_t field, Offset most) {
      read_whole(row, field, 1, most);
      return row[field].substr(row[field].find_first_not_of('0'));
    };
    const std::string_view user = id(0, rows_);
    add(user, id(1, columns_), row, 2, entries);
  }

  void add(std::string_view user, std::string_view item, const Record& row, std::size_t field,
           RawEntries& entries) const {
    if (!banner_.is_pattern && missing_.matches(row[field])) return;
    const float value = banner_.is_pattern ? 1 : read_value(row, field);
    entries.add(user, item, value);
    if (banner_.symmetry == Symmetry::general || user == item) return;
    entries.add(item, user, banner_.symmetry == Symmetry::skew ? -value : value);
  }

  Banner banner_;
  MissingMarks missing_;
  Offset rows_ = 0;
  Offset columns_ = 0;
  Offset promised_ = 0;
  std::atomic<Offset> found_ = 0;
  Offset next_row_ = 1;
  Offset next_column_ = 1;
};

}  // namespace

Parsed parse_matrix_market(const Parsing& parsing) {
  const Record& top = parsing.table.sample().front();
  const Banner banner = read_banner(top);
  Parsed parsed{Layout::matrix_market, banner.is_pattern ? ValueKind::none : ValueKind::ratings};
  parsed.provenance.format = fmt::format("Matrix Market: {} {} {}", top[2], top[3], top[4]);

  TextTable& table = parsing.text();
  table.skip_comments('%');
  if (table.sample().empty())
    fail(ErrorCode::bad_data, "{} has no line with its size", table.name());
  MatrixParser parser(banner, table.sample().front(), parsing.options);
  table.drop_rows(1);
  parsing.collect(banner.is_array ? Parsing::Order::by_line : Parsing::Order::any, parsed,
                  [&](Piece& piece, RawEntries& entries) { parser.parse(piece, entries); });
  parser.finish(parsing, parsed.provenance);
  return parsed;
}

}  // namespace sparserec
