#include "output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>

#include "sparserec/error.hpp"
#include "sparserec/parameter.hpp"
#include "terminal.hpp"

namespace sparserec::cli {
namespace {

constexpr std::size_t rows_aligned_together = 4096;

[[noreturn]] void fail_to_write() {
  throw Error(ErrorCode::io, "cannot write the results: " + std::generic_category().message(errno));
}

std::string table_cell(const Value& value, int decimals) {
  if (std::holds_alternative<std::monostate>(value.content)) return "-";
  if (const auto* text = std::get_if<std::string>(&value.content)) return printable(*text);
  if (const auto* flag = std::get_if<bool>(&value.content)) return *flag ? "yes" : "no";
  const auto* const number = std::get_if<double>(&value.content);
  if (number == nullptr) return to_json(value, -1);
  const bool would_vanish = *number != 0 && decimals >= 4 && std::abs(*number) < 1e-4;
  return fmt::format(fmt::runtime(would_vanish ? "{:.{}e}" : "{:.{}f}"), *number, decimals);
}

bool is_number(const Value& value) {
  return !std::holds_alternative<std::string>(value.content) &&
         !std::holds_alternative<bool>(value.content);
}

}  // namespace

void print_text(std::string_view text) {
  clear_progress();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_to_write();
}

void print_line(std::string_view line) { print_text(printable(line) + '\n'); }

void print_json(const Value& value) { print_text(to_json(value) + '\n'); }

RowPrinter::RowPrinter(Format format, std::vector<Column> columns)
    : format_(format), columns_(std::move(columns)), widths_(columns_.size()) {
  if (format_ == Format::csv) print_text(fmt::format("{}\n", fmt::join(names_of(columns_), ",")));
  if (format_ != Format::table) return;
  pending_.emplace_back();
  for (const Column& column : columns_) pending_.back().push_back({column.name});
}

void RowPrinter::add(List row) {
  row.resize(columns_.size());
  if (format_ == Format::csv) {
    print_text(csv_line(row));
  } else if (format_ == Format::json) {
    Record record;
    for (std::size_t i = 0; i < row.size(); ++i) record.emplace_back(columns_[i].name, row[i]);
    print_text((rows_ == 0 ? "[\n  " : ",\n  ") + to_json(std::move(record), -1));
  } else {
    std::vector<Cell>& cells = pending_.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      cells.push_back({table_cell(row[i], columns_[i].decimals), is_number(row[i])});
      if (rows_ == 0) pending_.front()[i].is_number = cells[i].is_number;
    }
    if (pending_.size() == rows_aligned_together) print_pending();
  }
  ++rows_;
}

void RowPrinter::finish() {
  if (format_ == Format::json) print_text(rows_ == 0 ? "[]\n" : "\n]\n");
  print_pending();
}

void RowPrinter::print_pending() {
  for (const std::vector<Cell>& cells : pending_) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      widths_[i] = std::max(widths_[i], display_width(cells[i].text));
    }
  }
  for (const std::vector<Cell>& cells : pending_) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string gap(widths_[i] - display_width(cells[i].text), ' ');
      line += (cells[i].is_number ? gap + cells[i].text : cells[i].text + gap) + "  ";
    }
    print_text(line.substr(0, line.find_last_not_of(' ') + 1) + '\n');
  }
  pending_.clear();
}

void print_record(Format format, const Record& record) {
  if (format == Format::json) return print_json(record);
  if (format == Format::csv) return print_records_csv({record});
  std::size_t width = 0;
  for (const auto& field : record) width = std::max(width, field.first.size());
  for (const auto& [name, value] : record) {
    print_text(fmt::format("{:<{}}  {}\n", name, width, table_cell(value, Column{}.decimals)));
  }
}

void print_records_csv(const std::vector<Record>& records) {
  std::vector<Column> columns;
  for (const auto& field : records.front()) columns.push_back({field.first});
  RowPrinter rows(Format::csv, columns);
  for (const Record& record : records) {
    List row;
    for (const auto& field : record) row.push_back(field.second);
    rows.add(std::move(row));
  }
}

void finish_output() {
  clear_progress();
  if (std::fflush(stdout) != 0) fail_to_write();
}

}  // namespace sparserec::cli
