#include "io/sources/parts.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <set>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view decimal_digits = "0123456789";

/// Its order puts "day2" before "day10".
std::string with_padded_numbers(std::string_view name) {
  constexpr std::size_t width = 24;
  std::string padded;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.find_first_not_of(decimal_digits), name.size());
    if (digits > 0) padded.append(width - std::min(digits, width), '0');
    padded += name.substr(0, std::max<std::size_t>(digits, 1));
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return padded;
}

/// All that comes before the first digit: "part-" for each of Spark's files.
std::string common_stem(const Location& file) {
  const std::string name = file.plain_name();
  return name.substr(0, name.find_first_of(decimal_digits));
}

std::string without_percent_codes(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char code = text[at];
    if (code == '%' && at + 3 <= text.size() &&
        std::from_chars(&text[at + 1], &text[at + 2] + 1, code, 16).ec == std::errc())
      at += 2;
    plain += static_cast<char>(code);
  }
  return plain;
}

/// As Hive names its folders: "event=view/day=2024-01-31".
std::vector<Partition> partitions_of(const Location& file, const fs::path& folder) {
  std::vector<Partition> partitions;
  for (const fs::path& step : fs::path(file.name()).lexically_relative(folder).parent_path()) {
    const std::string name = step.string();
    const std::size_t equals = name.find('=');
    if (equals == npos || equals == 0) continue;
    const std::string value = without_percent_codes(name.substr(equals + 1));
    partitions.push_back(
        {name.substr(0, equals), value == "__HIVE_DEFAULT_PARTITION__" ? "" : value});
  }
  return partitions;
}

std::optional<std::uint64_t> number_at(std::string_view name, std::size_t at) {
  std::uint64_t number = 0;
  const bool is_read =
      at < name.size() &&
      std::from_chars(&name[at], name.data() + name.size(), number).ec == std::errc();
  return is_read ? std::optional(number) : std::nullopt;
}

/// For "part-00002", "part.2", "000002_0" and "train-00002-of-00008". Partitions leave gaps by
/// nature.
void require_every_number(const std::vector<Location>& parts) {
  struct Series {
    std::map<std::uint64_t, std::string> names;
    std::uint64_t promised = 0;
    bool is_from_zero = false;
  };
  std::map<fs::path, Series> all;
  for (const Location& part : parts) {
    const std::string name = part.plain_name();
    const std::string stem = common_stem(part);
    const std::size_t of = name.find("-of-");
    const auto total = of == npos ? std::nullopt : number_at(name, of + 4);
    const auto number = number_at(
        name, total && of > 0 ? name.find_last_not_of(decimal_digits, of - 1) + 1 : stem.size());
    const bool is_padded = name.compare(stem.size(), 4, "0000") == 0;  // As jobs write them.
    const bool is_part =
        (is_padded || (stem.starts_with("part") && stem.size() <= 7)) && part.partitions.empty();
    if (!number || (!is_part && !total)) continue;
    Series& series = all[fs::path(part.name()).parent_path() / stem];
    series.names[*number] = part.name();
    series.promised = total.value_or(0);
    series.is_from_zero |= is_padded && !total && stem.starts_with("part");
  }
  for (const auto& [stem, series] : all) {
    const auto& [last, last_name] = *series.names.rbegin();
    std::uint64_t lacking = series.is_from_zero || series.names.contains(0) ? 0 : 1;
    while (series.names.contains(lacking)) ++lacking;
    if (lacking > last && series.names.size() >= series.promised) continue;
    const auto after = series.names.upper_bound(lacking);
    fail(ErrorCode::bad_data,
         "a part is missing {} {}. Restore it or, if it was never written, name the files "
         "themselves and not their folder",
         after == series.names.end() ? "after" : "before",
         after == series.names.end() ? last_name : after->second);
  }
}

/// The file that "orders (1).csv", "orders_backup.csv" and "orders.csv.gz" would be copies of.
fs::path original_of(const Location& part) {
  std::string name = part.plain_name();
  const std::string extension = fs::path(name).extension().string();
  name.resize(name.size() - extension.size());
  for (const std::string_view mark : {" (", "copy", "backup", "_old", "_bak"}) {
    const std::size_t at = name.rfind(mark);
    if (at != npos && at > 0) name.erase(name.find_last_not_of(" -_", at - 1) + 1);
  }
  return fs::path(part.name()).parent_path() / (name + extension);
}

void refuse_copies(const std::vector<Location>& parts) {
  std::map<fs::path, std::string> seen;
  for (const Location& part : parts) {
    std::error_code absent;
    const bool is_there = !part.member && fs::canonical(part.path, absent) != fs::path();
    const auto [first, is_new] = seen.emplace(
        original_of(is_there ? Location(fs::canonical(part.path)) : part), part.name());
    if (is_new) continue;
    fail(ErrorCode::bad_data, "{} and {} may hold the same rows. Remove one, or name the files",
         first->second, part.name());
  }
}

}  // namespace

bool TableSource::can_be_read_again() const {
  return stream == nullptr && std::ranges::all_of(parts, [](const Location& part) {
           std::error_code absent;
           return part.path != "-" && fs::is_regular_file(part.path, absent);
         });
}

bool is_beside_data(const Location& file) {
  constexpr std::array<std::string_view, 14> extensions{".crc", ".htm", ".html",   ".ipynb", ".jpg",
                                                        ".md",  ".md5", ".pdf",    ".png",   ".py",
                                                        ".sh",  ".sql", ".sha256", ".srec"};
  const std::string name = file.plain_name();
  const std::string extension = fs::path(name).extension().string();
  const fs::path stem = fs::path(name).stem();
  return (name.starts_with('_') && extension.empty()) || stem == "readme" || stem == "license" ||
         stem == "licence" || std::ranges::count(extensions, extension) > 0;
}

TableSource as_parts(const fs::path& folder, std::vector<Location> files) {
  std::multimap<std::string, Location> in_order;
  std::set<std::string> stems;
  for (Location& file : files) {
    file.partitions = partitions_of(file, folder);
    stems.insert(common_stem(file));
    std::string key = with_padded_numbers(file.name());
    in_order.emplace(std::move(key), std::move(file));
  }
  TableSource source(folder.string(), {});
  for (auto& [key, file] : in_order) source.parts.push_back(std::move(file));
  source.needs_header = stems.size() > 1;
  require_every_number(source.parts);
  refuse_copies(source.parts);
  return source;
}

}  // namespace sparserec
