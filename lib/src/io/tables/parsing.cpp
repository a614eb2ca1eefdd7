#include "io/tables/parsing.hpp"

#include <algorithm>
#include <vector>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "io/tables/header.hpp"

namespace sparserec {
namespace {

/// Reading on would lose the ratings or the times, if the first lines happen to have none.
void refuse_late_role(const Record& names, const Record& row, std::string_view key) {
  const std::optional<NamedRole> named = role_of(key);
  if (!named || (named->certainty < 1 && named->role != Role::event)) return;
  if (const std::optional<std::size_t> known = find_role(names, named->role)) {
    if (!row[*known].empty() || (named->role != Role::user && named->role != Role::item)) return;
    row.fail(
        fmt::format("this row has the key {}, and no {}. Use one name throughout or, if they "
                    "differ in meaning, add this key to the first line with the value null",
                    excerpt(key), excerpt(names[*known])));
  }
  row.fail(
      fmt::format("the key {} is not in the first {} lines, which settle the columns. Add it "
                  "to the first line, with the value null",
                  excerpt(key), sample_rows));
}

void note_first(const RawEntries& batch, std::optional<FirstEvent>& first) {
  if (batch.values.empty() || (first && first->part <= batch.part)) return;
  first = {batch.part, std::string(batch.users[0]), std::string(batch.items[0]), batch.values[0],
           batch.times.empty() ? std::nullopt : std::optional(batch.times[0])};
}

}  // namespace

std::string FirstEvent::describe(ValueKind values) const {
  std::string text = fmt::format("user {}, item {}", user, item);
  if (values != ValueKind::none) {
    text += is_rated(value)
                ? fmt::format(", {} {}", values == ValueKind::ratings ? "rating" : "count", value)
                : ", unrated";
  }
  return time ? text + ", " + spell_time(*time) : text;
}

TableOptions table_options(const ReadOptions& options, Layout layout) {
  TableOptions format{.encoding = options.encoding,
                      .few_rows_may_split = layout == Layout::baskets,
                      .skipped_lines = options.skipped_lines};
  if (!options.separator.empty()) format.separator = parse_separator(options.separator);
  const bool is_complete =
      !options.columns.empty() && options.columns.find('=') == std::string::npos;
  if (!is_complete) format.on_late_key = refuse_late_role;
  return format;
}

void Parsing::collect(Order order, Parsed& parsed,
                      FunctionRef<void(Piece&, RawEntries&)> parse) const {
  // A piece takes some 4 MB while it is parsed, and the builder checks the memory only after that.
  const double affordable = std::clamp(memory_left(context) / 32e6, 1.0, 512.0);
  // The threads wait for each other after each batch, so a long input gets longer ones.
  const auto pieces_at_once = [&]() -> std::size_t {
    const std::size_t each = builder.size() < 16'000'000 ? 4 : 32;
    return std::min<double>(std::max<std::size_t>(each * worker_count(context), 16), affordable);
  };
  builder.begin_input();
  std::vector<RawEntries> batches;
  for (std::vector<Piece*> pieces; !(pieces = table.next(pieces_at_once())).empty();) {
    if (batches.size() < pieces.size()) batches.resize(pieces.size());
    parallel_for(context, pieces.size(), order == Order::any ? 1 : pieces.size(), [&](Block block) {
      for (std::size_t i = block.begin; i < block.end; ++i) {
        batches[i].clear();
        batches[i].part = pieces[i]->part;
        parse(*pieces[i], batches[i]);
      }
    });
    const std::span<const RawEntries> filled = std::span(batches).first(pieces.size());
    for (const RawEntries& batch : filled) note_first(batch, parsed.first);
    builder.add(filled, table.progress());
  }
}

void Parsing::drop_titles(std::size_t count, Provenance& provenance) const {
  if (count == 0) return;
  provenance.notes.push_back(fmt::format("passed over the title or comments down to line {}",
                                         table.sample()[count - 1].last_line));
  table.drop_rows(count);
}

const Record* Parsing::take_header(Layout layout, Provenance& provenance) const {
  const Sample sample = table.sample();
  const std::optional<std::size_t> place = find_header(table, layout, options);
  if (place) refuse_rows_above(sample, *place);
  drop_titles(place.value_or(leading_comments(sample)), provenance);
  if (!place) return nullptr;
  table.drop_rows(1);
  return &sample[*place];
}

TextTable& Parsing::text() const {
  if (table.lines() == &table) return *table.lines();
  fail(ErrorCode::bad_data,
       "{} is a table {}, and a sheet or a Matrix Market file must be one file of separated text",
       table.name(), table.format());
}

}  // namespace sparserec
