// Results on standard output. Whatever the format, users' text stays text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/workbench/value.hpp"

namespace sparserec::cli {

using namespace workbench;

enum class Format { table, csv, json };

/// Our own text, as it stands.
void print_text(std::string_view text);

/// A line for people, with control codes escaped.
void print_line(std::string_view line = {});

void print_json(const Value& value);

struct Column {
  std::string name;
  int decimals = 4;  ///< Of real numbers in a table. CSV and JSON keep every digit.
};

/// Streams rows as an aligned table, as CSV, or as a JSON array of objects.
class RowPrinter {
 public:
  RowPrinter(Format format, std::vector<Column> columns);

  /// Cells past the last column are left out.
  void add(List row);
  void finish();

 private:
  struct Cell {
    std::string text;
    bool is_number = false;
  };

  void print_pending();

  Format format_;
  std::vector<Column> columns_;
  std::size_t rows_ = 0;
  std::vector<std::vector<Cell>> pending_;  // A table's rows, held until their widths are known.
  std::vector<std::size_t> widths_;
};

/// Named facts: a line each for people, a header and one row in CSV, an object in JSON.
void print_record(Format format, const Record& record);

/// There is at least one, and all have the same names.
void print_records_csv(const std::vector<Record>& records);

/// Throws if standard output could not take everything.
void finish_output();

}  // namespace sparserec::cli
