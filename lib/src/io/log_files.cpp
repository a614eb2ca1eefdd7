#include "io/log_files.hpp"

#include <utility>

#include "base/fail.hpp"
#include "data/interpret.hpp"
#include "io/tables/column_names.hpp"

namespace sparserec {
namespace {

/// Throws for what only the whole of a file can show, and notes what was left out.
void examine(Parsed& parsed, const Parsed* precedent, const ValueOptions& options) {
  const std::string& source = parsed.provenance.source;
  if (is_totals_label(parsed.last_label)) {
    fail(ErrorCode::bad_data, "{}, line {}: the last row, {}, looks like totals. Remove it", source,
         parsed.last_line, excerpt(parsed.last_label));
  }
  if (parsed.events == 0 && (parsed.layout == Layout::rows || parsed.layout == Layout::lists)) {
    fail(ErrorCode::bad_data, "{} holds no ratings", source);
  }
  const bool needs_ratings = options.feedback
                                 ? options.feedback == Feedback::explicit_ratings
                                 : precedent != nullptr && precedent->values == ValueKind::ratings;
  if (parsed.values == ValueKind::none && needs_ratings) {
    fail(ErrorCode::bad_data,
         "{} has no column of ratings, which explicit feedback needs. Name one with ⟦columns⟧, or "
         "give ⟦feedback=implicit⟧",
         source);
  }
  if (parsed.left_out == 0) return;
  parsed.provenance.notes.emplace_back(
      fmt::format("rows left out by ⟦missing⟧: {}", parsed.left_out));
}

}  // namespace

Reading read_log(std::span<const Location> files, const Parsed* precedent,
                 const ReadOptions& options, const Context& context,
                 FunctionRef<Parsed(const Parsing&)> parse) {
  validate(options.values);
  LogBuilder builder(context);
  const auto parse_file = [&](const Location& file, const Parsed* earlier) {
    TableReader table(file, table_options(options), context);
    Parsed parsed = parse({table, builder, options, context, earlier});
    examine(parsed, earlier, options.values);
    return parsed;
  };
  const Parsed first = parse_file(files.front(), precedent);
  Provenance provenance = first.provenance;
  for (const Location& file : files.subspan(1)) {
    const Provenance more = parse_file(file, &first).provenance;
    provenance.source += " and " + more.source;
    for (const Message& note : more.notes)
      provenance.notes.emplace_back(more.source + ": " + note.marked());
  }

  const bool has_ratings = (precedent != nullptr ? *precedent : first).values == ValueKind::ratings;
  Log log = std::move(builder).finish(options.values.feedback.value_or(
      has_ratings ? Feedback::explicit_ratings : Feedback::implicit));
  log.provenance = std::move(provenance);
  return {std::move(log), first};
}

}  // namespace sparserec
