#include "distributed/shard_reader.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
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

LineRange find_share(const std::filesystem::path& path, const Context& context) {
  const Transport& cluster = *context.cluster;
  const std::uint64_t size = std::filesystem::file_size(path);
  if (std::ranges::count(all_gather<double>(context, {static_cast<double>(size)}), size) !=
      cluster.size()) {
    fail(ErrorCode::io, "{} differs between the machines. Put it where they all read one copy",
         path.string());
  }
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
  const auto& [table, builder, options, context, precedent] = parsing;
  const Layout layout = find_layout(table, options, precedent);
  if (layout == Layout::sheet || layout == Layout::matrix_market) {
    require_one_machine(context, "reading a sheet or a Matrix Market file",
                        "save the ratings with one on each line");
  }
  if (!table.is_plain())
    require_one_machine(context, "reading the compressed or archived " + table.name(), "unpack it");
  Decoder decoder(options.encoding);
  if (std::string line_end; !decoder.decode("\n", line_end) || line_end != "\n") {
    require_one_machine(context, "reading " + decoder.encoding() + " text", "convert it to UTF-8");
  }
}

/// Parses this process's lines, and gives the counts of the whole file.
Parsed parse_share(const std::filesystem::path& path, const Parsing& parsing) {
  const Context& context = parsing.context;
  if (!parsing.table.sample().empty()) {
    require_divisible(parsing);
    parsing.table.keep_to(find_share(path, context));
  }
  Parsed parsed = parse_table(parsing);
  parsed.events = shard_of(context, parsed.events).total;
  parsed.left_out = shard_of(context, parsed.left_out).total;
  if (parsed.last_line < std::ranges::max(all_gather(context, std::vector{parsed.last_line})))
    parsed.last_label.clear();
  return parsed;
}

}  // namespace

Reading ShardReader::read(std::span<const Location> files, const Parsed* precedent,
                          const ReadOptions& options, const Context& context) {
  if (!is_distributed(context))
    return read_log(files, precedent, options, context,
                    [](const Parsing& parsing) { return parse_table(parsing); });
  if (files.size() > 1) {
    require_one_machine(context,
                        "reading " + files[0].name() + " and " + files[1].name() + " as one",
                        "name one file");
  }
  const std::filesystem::path& path = files.front().path;
  if (std::error_code absent; path == "-" || is_other(path, absent)) {
    require_one_machine(context, "reading standard input or a pipe", "name a file");
  }
  Reading reading = read_log(files, precedent, options, context,
                             [&](const Parsing& parsing) { return parse_share(path, parsing); });
  reading.log = deal(std::move(reading.log), context);
  return reading;
}

}  // namespace sparserec
