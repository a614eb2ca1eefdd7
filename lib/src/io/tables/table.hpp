// The one way in for every table, large or small, in any format:
//
//   if (is_header(table.sample())) table.drop_rows(1);
//   table.for_each([&](const Record& row) { use(row.id(0, "item"), read_value(row, 1)); });
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "io/tables/record.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

class TextTable;

inline constexpr std::size_t sample_rows = 200;

/// Neighbouring rows, for one thread. Their fields last until the table gives its next pieces.
class Piece {
 public:
  Piece() = default;
  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;
  virtual ~Piece() = default;

  /// Null at the end.
  virtual const Record* next() = 0;

  std::size_t part = 0;  ///< The file that it comes from, in a table of several.
};

enum class FieldUse {
  none,  ///< It may be left empty.
  text,
  id,      ///< Text, from a single value that is exact.
  number,  ///< It may come in Record::numbers, a time as seconds since 1970.
};

class Table {
 public:
  Table() = default;
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  virtual ~Table() = default;

  virtual const std::string& name() const = 0;
  /// It completes "rows": "separated by commas", "of Parquet".
  virtual std::string format() const = 0;
  virtual Progress progress() const = 0;
  /// Whether the sample starts with the columns' names, where that is beyond doubt.
  virtual std::optional<bool> has_names() const { return std::nullopt; }
  /// The Arrow format of a column's values, if the table has types.
  virtual std::string type_of(std::size_t /*field*/) const { return {}; }
  /// The text that it stands on, if it is one file of text.
  virtual TextTable* lines() { return nullptr; }

  /// All as text. Its rows are still to be read.
  Sample sample() const { return Sample(sample_).subspan(dropped_); }
  /// Passes over the first rows of the sample, such as a header. They stay valid. Names that are
  /// beyond doubt are never read as a row.
  virtual void drop_rows(std::size_t count) { dropped_ += count; }
  /// Before any piece is taken, says what each field is needed as. Otherwise all are text.
  virtual void select(std::span<const FieldUse> /*uses*/) {}

  /// Up to `count` more pieces; none at the end. Those of one part come in order.
  virtual std::vector<Piece*> next(std::size_t count) = 0;
  /// Visits each remaining row that is not blank, in order.
  virtual void for_each(FunctionRef<void(const Record&)> visit) {
    for (std::vector<Piece*> pieces; !(pieces = next(1)).empty();) {
      while (const Record* row = pieces.front()->next()) {
        if (!row->is_blank()) visit(*row);
      }
    }
  }

 protected:
  std::vector<Record> sample_;
  std::size_t dropped_ = 0;
};

}  // namespace sparserec
