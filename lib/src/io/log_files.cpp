#include "io/log_files.hpp"

#include <utility>

#include "base/fail.hpp"
#include "data/interpret.hpp"
#include "io/open_table.hpp"
#include "io/tables/header.hpp"

namespace sparserec {
namespace {

/// Throws for what only the whole of a table can show, and reports what the rules did.
void examine(Parsed& parsed, const Parsed* precedent, const ReadOptions& options) {
  Provenance& provenance = parsed.provenance;
  for (const auto& [part, row] : parsed.last_rows) {
    if (!row.totals.empty()) throw Error(ErrorCode::bad_data, row.totals);
  }
  report(parsed.counts, options, provenance);
  if (parsed.events == 0 && has_named_ids(parsed.layout)) {
    std::string causes;
    for (const Message& note : provenance.notes) causes += "; " + note.marked();
    fail(ErrorCode::bad_data, "{} holds no ratings{}", provenance.source, causes);
  }
  const std::optional<Feedback> feedback = options.values.feedback;
  const bool needs_ratings = feedback
                                 ? feedback == Feedback::explicit_ratings
                                 : precedent != nullptr && precedent->values == ValueKind::ratings;
  if (parsed.values == ValueKind::none && needs_ratings) {
    fail(ErrorCode::bad_data,
         "{} has no column of ratings, which explicit feedback needs. Name one with ⟦columns⟧, or "
         "give ⟦feedback=implicit⟧",
         provenance.source);
  }
}

void join_provenance(Provenance& whole, const Provenance& more) {
  whole.source += " and " + more.source;
  for (const Message& note : more.notes)
    whole.notes.emplace_back(more.source + ": " + note.marked());
  for (const Message& doubt : more.doubts) {
    if (whole.doubts.empty()) whole.doubts.emplace_back(more.source + ": " + doubt.marked());
  }
}

}  // namespace

Parsed parse_source(const TableSource& source, LogBuilder& builder, const Parsed* precedent,
                    const ReadOptions& options, const Context& context,
                    FunctionRef<Parsed(const Parsing&)> parse) {
  const Layout layout =
      precedent != nullptr ? precedent->layout : options.layout.value_or(Layout::rows);
  const auto header_of = [&](const Table& table) { return find_header(table, layout, options); };
  const auto open = [&] {
    return open_table(source, table_options(options, layout), header_of, context);
  };
  const std::unique_ptr<Table> table = open();
  Parsing parsing{*table, builder, options, context, precedent};
  if (source.can_be_read_again()) parsing.reopen = open;
  return parse(parsing);
}

Reading read_log(std::span<const TableSource> tables, const Parsed* precedent,
                 const ReadOptions& options, const Context& context,
                 FunctionRef<Parsed(const Parsing&)> parse) {
  validate(options.values);
  LogBuilder builder(context);
  const auto read = [&](const TableSource& source, const Parsed* earlier) {
    Parsed parsed = parse_source(source, builder, earlier, options, context, parse);
    examine(parsed, earlier, options);
    return parsed;
  };
  const Parsed first = read(tables.front(), precedent);
  Provenance provenance = first.provenance;
  for (const TableSource& source : tables.subspan(1))
    join_provenance(provenance, read(source, &first).provenance);

  ValueOptions values = options.values;
  const ValueKind kind = (precedent != nullptr ? *precedent : first).values;
  const bool has_ratings = kind == ValueKind::ratings && !values.returns;
  Log log = std::move(builder).finish(
      values.feedback.value_or(has_ratings ? Feedback::explicit_ratings : Feedback::implicit));
  if (kind == ValueKind::counts && log.feedback == Feedback::implicit)
    values.returns = values.returns.value_or(Returns::net);
  log.provenance = std::move(provenance);
  if (first.first) {
    const bool are_counts =
        first.values == ValueKind::ratings && log.feedback == Feedback::implicit;
    log.provenance.first_row = first.first->describe(are_counts ? ValueKind::counts : first.values);
  }

  if (first.layout == Layout::matrix_market && tables.size() == 1 && !values.ordered) {
    if (const Offset repeats = add_repeats(log, context); repeats > 0)
      log.provenance.notes.emplace_back(
          fmt::format("entries added to another in the same place: {}", repeats));
  }
  return {std::move(log), first, values};
}

}  // namespace sparserec
