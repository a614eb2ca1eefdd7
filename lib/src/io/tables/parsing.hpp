// What the parsers of the layouts share. Each turns the records of a table into events.
#pragma once

#include <optional>

#include "data/log_builder.hpp"
#include "io/tables/row_columns.hpp"
#include "io/tables/table_reader.hpp"
#include "sparserec/read.hpp"

namespace sparserec {

enum class ValueKind { none, ratings, counts };

/// What a parser learnt of its file.
struct Parsed {
  Layout layout = Layout::rows;
  ValueKind values = ValueKind::none;
  std::optional<RowColumns> columns;
  Provenance provenance;
  Offset events = 0;
  Offset left_out = 0;  ///< Rows, for ReadOptions::missing.
  std::uint64_t last_line = 0;
  std::string last_label;  ///< The first field of the last row.
};

/// One file on its way into a builder.
struct Parsing {
  TableReader& table;
  LogBuilder& builder;
  const ReadOptions& options;
  const Context& context;
  /// How the training file was read, if this is its test file.
  const Parsed* precedent = nullptr;

  enum class Order { any, by_line };
  /// Gives the builder what `parse` makes of each piece of the table.
  void collect(Order order, FunctionRef<void(Records&, RawEntries&)> parse) const;
  /// Passes over the first rows of the sample, and says so.
  void drop_titles(std::size_t count, Provenance& provenance) const;
};

TableOptions table_options(const ReadOptions& options);
/// Passes over what stands above the rows, and returns the header if there is one.
const Record* take_header(const Parsing& parsing, Provenance& provenance);

Parsed parse_rows(const Parsing& parsing);
Parsed parse_lists(const Parsing& parsing);
Parsed parse_sheet(const Parsing& parsing);
Parsed parse_matrix_market(const Parsing& parsing);

/// Throws unless the row has `width` fields. Empty ones may follow.
void require_width(const Record& row, std::size_t width, std::string_view advice);

}  // namespace sparserec
