// The trials of one search: a line that names the search, then a line for each trial, with tabs
// between its number, SPEC, seconds, value, bounds and error.

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "eval/tune.hpp"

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
  const std::vector<std::string_view> fields = split_at(line, '\t');
  if (fields.size() != 7 || fields[0] != std::to_string(number)) return std::nullopt;
  const auto real = [&](std::size_t field) { return parse_number(fields[field]).value_or(NAN); };
  Trial trial{.model = std::string(fields[1]), .error = std::string(fields[6]), .seconds = real(2)};
  if (!std::isnan(real(3))) trial.value = Interval{real(3), real(4), real(5)};
  return trial;
}

class Journal final : public TrialStore {
 public:
  /// `place` is as in TuningOptions::journal; with none, nothing is written.
  explicit Journal(const fs::path& place)
      : is_temporary_(type_of(place) == fs::file_type::directory), path_(place) {}

  // It drops a last line that was cut short, and leaves the file of another search alone.
  std::vector<Trial> open(std::uint64_t key) override {
    std::vector<Trial> trials;
    if (path_.empty()) return trials;
    if (is_temporary_) path_ /= fmt::format("{:016x}.journal", key);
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
        if (auto trial = parse_trial(line, trials.size() + 1)) trials.push_back(std::move(*trial));
      }
      std::error_code error;
      fs::resize_file(path_, whole, error);
      if (error) fail(ErrorCode::io, "cannot write {}: {}", path_.string(), error.message());
    }
    file_.open(path_, std::ios::binary | std::ios::app);
    write(whole == 0 ? title : "");
    return trials;
  }

  void add(std::size_t number, const Trial& trial) override {
    const Interval value = trial.value.value_or(Interval{NAN, NAN, NAN});
    write(fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", number, one_field(trial.model), trial.seconds,
                      value.value, value.low, value.high, one_field(trial.error.marked())));
  }

  void finish() override {
    std::error_code ignored;
    if (is_temporary_) fs::remove(path_, ignored);
  }

 private:
  void write(const std::string& line) {
    if (path_.empty() || file_ << line << std::flush) return;
    fail(ErrorCode::io, "cannot write {}: {}", path_.string(),
         std::generic_category().message(errno));
  }

  bool is_temporary_;
  fs::path path_;
  std::ofstream file_;
};

}  // namespace

Tuning tune(const Split& split, const TuningOptions& options, const Context& context) {
  Journal journal(options.journal);
  return tune(split, options, journal, context);
}

}  // namespace sparserec
