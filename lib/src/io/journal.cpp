#include "io/journal.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <sstream>
#include <system_error>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

fs::file_type type_of(const fs::path& path) {
  std::error_code absent;
  return fs::status(path, absent).type();
}

std::string one_field(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

/// Nothing unless the line is trial `number`. Two runs at once write each trial twice.
std::optional<Trial> parse_trial(const std::string& line, std::size_t number) {
  std::vector<std::string> fields;
  std::istringstream stream(line + '\t');
  for (std::string field; std::getline(stream, field, '\t');) fields.push_back(field);
  if (fields.size() != 7 || fields[0] != std::to_string(number)) return std::nullopt;
  const auto real = [&](std::size_t field) { return parse_number(fields[field]).value_or(NAN); };
  Trial trial{.model = fields[1], .error = fields[6], .seconds = real(2)};
  if (!std::isnan(real(3))) trial.value = Interval{real(3), real(4), real(5)};
  return trial;
}

}  // namespace

Journal::Journal(const fs::path& place, std::uint64_t key)
    : is_temporary_(type_of(place) == fs::file_type::directory),
      path_(is_temporary_ ? place / fmt::format("{:016x}.journal", key) : place) {
  if (path_.empty()) return;
  const std::string title = fmt::format("sparserec tune {:016x}\n", key);
  std::uintmax_t whole = 0;
  if (type_of(path_) == fs::file_type::regular) {
    std::ifstream earlier(path_, std::ios::binary);
    std::string start(title.size(), '\0');
    start.resize(earlier.read(start.data(), start.size()).gcount());
    if (!earlier.is_open() || !title.starts_with(start)) {
      fail(ErrorCode::bad_data,
           "{} is not the journal of this search: the data, the SPEC, the metric, the split, the "
           "seed and the version must be the same. Name another file",
           path_.string());
    }
    if (start == title) whole = title.size();
    for (std::string line; std::getline(earlier, line) && !earlier.eof();) {
      whole += line.size() + 1;
      if (auto trial = parse_trial(line, trials_.size() + 1)) trials_.push_back(std::move(*trial));
    }
    std::error_code error;
    fs::resize_file(path_, whole, error);
    if (error) fail(ErrorCode::io, "cannot write {}: {}", path_.string(), error.message());
  }
  file_.open(path_, std::ios::binary | std::ios::app);
  write(whole == 0 ? title : "");
}

void Journal::add(Trial trial) {
  const Interval value = trial.value.value_or(Interval{NAN, NAN, NAN});
  write(fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", trials_.size() + 1, one_field(trial.model),
                    trial.seconds, value.value, value.low, value.high,
                    one_field(trial.error.marked())));
  trials_.push_back(std::move(trial));
}

void Journal::finish() {
  std::error_code ignored;
  if (is_temporary_) fs::remove(path_, ignored);
}

void Journal::write(const std::string& line) {
  if (path_.empty() || file_ << line << std::flush) return;
  fail(ErrorCode::io, "cannot write {}: {}", path_.string(),
       std::generic_category().message(errno));
}

}  // namespace sparserec
