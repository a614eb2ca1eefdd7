#pragma once

#include <span>

#include "io/tables/parsing.hpp"

namespace sparserec {

/// A log, and how its first file was read.
struct Reading {
  Log log;
  Parsed parsed;
};

/// Reads the files as one. `precedent` is how the training file was read, if they are its test
/// files. `parse` is parse_table, or what takes its place for a part of a file.
Reading read_log(std::span<const Location> files, const Parsed* precedent,
                 const ReadOptions& options, const Context& context,
                 FunctionRef<Parsed(const Parsing&)> parse);

}  // namespace sparserec
