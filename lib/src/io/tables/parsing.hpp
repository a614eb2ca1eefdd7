// What the parsers of the layouts share. Each turns the records of a table into events.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "data/log_builder.hpp"
#include "io/tables/role_checks.hpp"
#include "io/tables/row_rules.hpp"
#include "io/tables/text_table.hpp"
#include "sparserec/read.hpp"

namespace sparserec {

enum class ValueKind { none, ratings, counts };

/// Each event stands for itself, where a sheet or a matrix has it by its place.
inline bool has_named_ids(Layout layout) {
  return layout != Layout::sheet && layout != Layout::matrix_market;
}

struct FirstEvent {
  std::size_t part = 0;
  std::string user;
  std::string item;
  float value = 1;
  std::optional<Time> time;

  /// "user 101, item 60, rating 2, 2011-10-01"
  std::string describe(ValueKind values) const;
};

/// What a parser learnt of its table.
struct Parsed {
  struct LastRow {
    std::uint64_t line = 0;
    std::string totals;  ///< If it looks like a row of totals, the message that says so.
  };

  Layout layout = Layout::rows;
  ValueKind values = ValueKind::none;
  std::optional<RowColumns> columns;
  std::string time_format;
  Provenance provenance;
  std::vector<Contradiction> contradictions;
  Offset events = 0;
  RowCounts counts;
  std::optional<FirstEvent> first;
  std::map<std::size_t, LastRow> last_rows;  ///< By part.
};

/// One table on its way into a builder.
struct Parsing {
  Table& table;
  LogBuilder& builder;
  const ReadOptions& options;
  const Context& context;
  /// How the training table was read, if this is its test table.
  const Parsed* precedent = nullptr;
  /// Opens the table anew. Empty for a pipe or a stream.
  std::function<std::unique_ptr<Table>()> reopen;

  enum class Order { any, by_line };
  /// Gives the builder what `parse` makes of each piece of the table.
  void collect(Order order, Parsed& parsed, FunctionRef<void(Piece&, RawEntries&)> parse) const;
  /// Passes over the first rows of the sample, and says so.
  void drop_titles(std::size_t count, Provenance& provenance) const;
  /// Passes over what stands above the rows, and returns the header if there is one.
  const Record* take_header(Layout layout, Provenance& provenance) const;
  /// For the layouts that only one file of separated text can have.
  TextTable& text() const;
};

TableOptions table_options(const ReadOptions& options, Layout layout);

Parsed parse_rows(const Parsing& parsing);
Parsed parse_lists(const Parsing& parsing);
Parsed parse_baskets(const Parsing& parsing);
Parsed parse_sheet(const Parsing& parsing);
Parsed parse_matrix_market(const Parsing& parsing);

}  // namespace sparserec
