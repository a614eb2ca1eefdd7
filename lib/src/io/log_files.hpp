#pragma once

#include <span>

#include "io/sources/parts.hpp"
#include "io/tables/parsing.hpp"

namespace sparserec {

/// A log, and how its first table was read.
struct Reading {
  Log log;
  Parsed parsed;
  ValueOptions values;  ///< Those of the options, with what the columns settle.
};

/// Opens the table, and has `parse` read it.
Parsed parse_source(const TableSource& source, LogBuilder& builder, const Parsed* precedent,
                    const ReadOptions& options, const Context& context,
                    FunctionRef<Parsed(const Parsing&)> parse);

/// Reads the tables as one log. `precedent` is how the training table was read, if they are its
/// test tables. `parse` is parse_table, or what takes its place for a share of a table.
Reading read_log(std::span<const TableSource> tables, const Parsed* precedent,
                 const ReadOptions& options, const Context& context,
                 FunctionRef<Parsed(const Parsing&)> parse);

}  // namespace sparserec
