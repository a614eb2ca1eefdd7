#include "io/tables/parsing.hpp"

#include <algorithm>
#include <vector>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"

namespace sparserec {

TableOptions table_options(const ReadOptions& options) {
  TableOptions format{.encoding = options.encoding, .skipped_lines = options.skipped_lines};
  if (!options.separator.empty()) format.separator = parse_separator(options.separator);
  return format;
}

void Parsing::collect(Order order, FunctionRef<void(Records&, RawEntries&)> parse) const {
  // A piece takes some 4 MB while it is parsed, and the builder checks the memory only after that.
  const double affordable = std::clamp(memory_left(context) / 32e6, 1.0, 512.0);
  const std::size_t pieces_at_once =
      std::min<std::size_t>(std::max<std::size_t>(4 * worker_count(context), 16), affordable);
  builder.begin_input();
  std::vector<Records> pieces(pieces_at_once);
  std::vector<RawEntries> batches(pieces_at_once);
  while (const std::size_t count = table.next(pieces)) {
    parallel_for(context, count, order == Order::any ? 1 : pieces_at_once, [&](Block block) {
      for (std::size_t i = block.begin; i < block.end; ++i) {
        batches[i].clear();
        parse(pieces[i], batches[i]);
      }
    });
    builder.add(std::span(batches).first(count), table.progress());
  }
}

void Parsing::drop_titles(std::size_t count, Provenance& provenance) const {
  if (count == 0) return;
  provenance.notes.push_back(fmt::format("passed over the title or comments down to line {}",
                                         table.sample()[count - 1].last_line));
  table.drop_rows(count);
}

void require_width(const Record& row, std::size_t width, std::string_view advice) {
  if (row.fields.size() >= width && row.width() <= width) return;
  const bool is_short = row.fields.size() < width;
  row.fail(is_short ? row.fields.size() : width,
           fmt::format("expected {} fields, and found {}. {}{}", width,
                       is_short ? row.fields.size() : row.width(),
                       is_short ? "Complete or remove it, or pass over a title with ⟦skip_lines⟧"
                                : "A field that holds the separator, as a decimal comma may, "
                                  "needs quotes",
                       advice));
}

}  // namespace sparserec
