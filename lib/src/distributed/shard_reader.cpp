#include "distributed/shard_reader.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/id_checks.hpp"
#include "io/tables/joined_table.hpp"
#include "io/tables/layouts.hpp"

namespace sparserec {
namespace {

/// The start of the first line that begins at `place` or later.
std::uint64_t next_line(std::ifstream& file, std::uint64_t place, std::uint64_t size) {
  if (place == 0) return 0;
  file.seekg(place - 1);
  for (; place < size; ++place) {
    const int byte = file.get();
    if (byte == '\n' || (byte == '\r' && file.peek() != '\n')) break;
  }
  return place;
}

std::uint64_t count_lines(std::ifstream& file, const LineRange& share, const Context& context) {
  std::uint64_t lines = 0;
  std::string block;
  file.seekg(share.begin);
  for (std::uint64_t at = share.begin; at < share.end; at += block.size()) {
    checkpoint(context);
    const bool follows_return = block.ends_with('\r');
    block.resize(std::min<std::uint64_t>(1 << 20, share.end - at));
    file.read(block.data(), block.size());
    lines += count_line_ends(block) - (follows_return && block.starts_with('\n') ? 1 : 0);
  }
  return lines;
}

void require_same_everywhere(std::uint64_t size, const std::string& name, const Context& context) {
  if (std::ranges::count(all_gather(context, std::vector{size}), size) == context.cluster->size())
    return;
  fail(ErrorCode::io, "{} differs between the machines. Put it where they all read one copy", name);
}

LineRange find_share(const std::filesystem::path& path, const Context& context) {
  const Transport& cluster = *context.cluster;
  const std::uint64_t size = std::filesystem::file_size(path);
  require_same_everywhere(size, path.string(), context);
  std::ifstream file(path, std::ios::binary);
  const auto start_of = [&](int process) {
    return next_line(file, size * process / cluster.size(), size);
  };
  LineRange share{start_of(cluster.number()), start_of(cluster.number() + 1)};
  const std::uint64_t lines = count_lines(file, share, context);
  if (!file) fail(ErrorCode::io, "cannot read {}", path.string());
  share.first_line += shard_of(context, lines).first;
  return share;
}

void require_divisible(const Parsing& parsing) {
  const Context& context = parsing.context;
  const Layout layout = find_layout(parsing.table, parsing.options, parsing.precedent);
  if (layout == Layout::sheet || layout == Layout::matrix_market) {
    require_one_machine(context, "reading a sheet or a Matrix Market file",
                        "save the ratings with one on each line");
  }
}

TextTable& divisible_text(const Parsing& parsing) {
  const Context& context = parsing.context;
  const std::string& name = parsing.table.name();
  TextTable* const text = parsing.table.lines();
  if (text == nullptr)
    require_one_machine(context, "reading the single Parquet file " + name, "save it in parts");
  if (!text->is_plain())
    require_one_machine(context, "reading the compressed or archived " + name, "unpack it");
  Decoder decoder(parsing.options.encoding);
  if (std::string line_end; !decoder.decode("\n", line_end) || line_end != "\n") {
    require_one_machine(context, "reading " + decoder.encoding() + " text", "convert it to UTF-8");
  }
  return *text;
}

void keep_to_share(const TableSource& source, const Parsing& parsing) {
  const Context& context = parsing.context;
  require_divisible(parsing);
  auto* const joined = dynamic_cast<JoinedTable*>(&parsing.table);
  if (joined == nullptr) {
    TextTable& text = divisible_text(parsing);
    return text.keep_to(find_share(source.parts.front().path, context));
  }
  const std::size_t parts = source.parts.size();
  require_same_everywhere(parts, source.name, context);
  const auto start_of = [&](std::size_t process) {
    return block_count(parts * process, context.cluster->size());
  };
  joined->keep_to(start_of(context.cluster->number()), start_of(context.cluster->number() + 1));
}

RowCounts total_row_counts(const RowCounts& own, const Context& context) {
  const auto total = [&](Offset count) { return shard_of(context, count).total; };
  RowCounts all{total(own.guests), total(own.without_item), total(own.missing), total(own.in_1970)};
  std::vector<char> types;
  std::vector<Offset> counts;
  for (const auto& [type, count] : own.by_event) {
    types.insert(types.end(), type.begin(), type.end());
    counts.insert(counts.end(), {type.size(), count});
  }
  types = all_gather(context, std::move(types));
  counts = all_gather(context, std::move(counts));
  for (std::size_t i = 0, at = 0; i < counts.size(); at += counts[i], i += 2) {
    all.by_event[std::string(types.data() + at, counts[i])] += counts[i + 1];
  }
  return all;
}

/// Parses this process's share, and gives the counts of the whole table.
Parsed parse_share(const TableSource& source, const Parsing& parsing) {
  const Context& context = parsing.context;
  if (!parsing.table.sample().empty()) keep_to_share(source, parsing);
  Parsed parsed = parse_table(parsing);
  parsed.events = shard_of(context, parsed.events).total;
  parsed.counts = total_row_counts(parsed.counts, context);
  if (parsing.table.lines() != nullptr) {
    const std::uint64_t last = parsed.last_rows[0].line;
    if (last < std::ranges::max(all_gather(context, std::vector{last}))) parsed.last_rows.clear();
  }
  return parsed;
}

}  // namespace

Reading ShardReader::read(std::span<const TableSource> tables, const Parsed* precedent,
                          const ReadOptions& options, const Context& context) {
  const auto parse_whole = [](const Parsing& parsing) { return parse_table(parsing); };
  Reading reading = is_distributed(context)
                        ? read_share(tables, precedent, options, context)
                        : read_log(tables, precedent, options, context, parse_whole);
  check_ids(reading, tables.size() > 1 || tables.front().parts.size() > 1, options, context);
  return reading;
}

Reading ShardReader::read_share(std::span<const TableSource> tables, const Parsed* precedent,
                                const ReadOptions& options, const Context& context) {
  if (tables.size() > 1) {
    require_one_machine(context, "reading " + tables[0].name + " and " + tables[1].name + " as one",
                        "name one file");
  }
  const TableSource& source = tables.front();
  const auto is_pipe = [](const Location& part) {
    std::error_code absent;
    return part.path == "-" || is_other(part.path, absent);
  };
  if (source.stream != nullptr || std::ranges::any_of(source.parts, is_pipe))
    require_one_machine(context, "reading standard input, a pipe or a stream", "name a file");
  Reading reading = read_log(tables, precedent, options, context,
                             [&](const Parsing& parsing) { return parse_share(source, parsing); });
  reading.log = deal(std::move(reading.log), context);
  return reading;
}

}  // namespace sparserec
