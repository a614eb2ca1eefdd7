// Arrow's typed columns, as the fields of records.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/arrow/abi.hpp"
#include "io/tables/table.hpp"
#include "io/tables/text_arena.hpp"

namespace sparserec {

struct ArrowType {
  enum class Kind {
    other,
    null,
    boolean,
    integer,
    real,
    decimal,
    time,
    text,
    text_view,
    fixed_bytes,
    list,
    dictionary,
  };

  explicit ArrowType(const ArrowSchema& schema);

  std::string format;
  Kind kind = Kind::other;
  int width = 0;             ///< Bytes of a value, of an offset, or of a dictionary's index.
  int scale = 0;             ///< A decimal's digits after the point, or a list's fixed size.
  std::int64_t per_day = 0;  ///< A time's units in a day.
  bool is_unsigned = false;
  bool is_binary = false;        ///< It need not be UTF-8.
  std::vector<ArrowType> inner;  ///< The values of a list or of a dictionary.
};

/// Some rows of one column. Only one of the two is filled, and a null is empty or NaN.
struct ArrowCells {
  std::vector<std::string_view> texts;
  std::vector<double> numbers;
};

/// A column of a batch or, under a name with dots, a member of one that is a struct.
struct ArrowColumn {
  std::string name;
  std::vector<std::size_t> path;  ///< Among the children, from the batch down.
  ArrowType type;

  /// Throws if the column cannot serve so. `source` is for messages.
  void require_fit(FieldUse use, std::string_view source) const;
  /// `count` rows from `first` on. `top` is the batch's child that `path` starts with.
  void read(const ArrowArray& top, std::int64_t first, std::size_t count, FieldUse use,
            std::string_view source, TextArena& arena, ArrowCells& cells) const;
};

/// Throws unless the schema is that of a table.
std::vector<ArrowColumn> arrow_columns(const ArrowSchema& schema, std::string_view source);

}  // namespace sparserec
