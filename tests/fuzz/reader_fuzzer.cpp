// libFuzzer targets for the readers; --parser=NAME picks one. The last byte of an input chooses
// options, and the rest is the file. Any input may be refused, but only with an Error.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>

#include "io/tables/records.hpp"
#include "sparserec/error.hpp"
#include "sparserec/read.hpp"
#include "sparserec/summary.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

void require(bool holds) {
  if (!holds) std::abort();
}

class TemporaryFile {
 public:
  TemporaryFile(const std::string& name, std::string_view bytes)
      : path_(fs::temp_directory_path() / ("sparserec-fuzz-" + std::to_string(getpid()) + name)) {
    std::ofstream(path_, std::ios::binary) << bytes;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

void read(std::string_view bytes, std::uint8_t flags, ReadOptions options) {
  if ((flags & 1) != 0) options.missing = "99";
  if ((flags & 2) != 0) options.values.feedback = Feedback::implicit;
  if ((flags & 4) != 0) options.values.zero = ZeroMeans::unrated;
  if ((flags & 8) != 0) options.header = (flags & 16) != 0;
  const Ratings ratings =
      read_ratings(TemporaryFile("ratings", bytes).path(), options, {.threads = 1});
  const Summary summary = summarize(ratings);
  require(std::isfinite(summary.mean.value_or(0)) && std::isfinite(ratings.interpretation().liked));
  require(summary.unrated == 0 || options.values.zero || bytes.find("unrated") != bytes.npos);
}

void fuzz_rows(std::string_view bytes, std::uint8_t flags) {
  constexpr std::array columns{"", "", "item,-,user,count", "user=a,time=-"};
  read(bytes, flags, {.columns = columns[flags >> 6]});
}

void fuzz_sheet(std::string_view bytes, std::uint8_t flags) {
  ReadOptions options{.layout = Layout::sheet};
  if ((flags & 64) != 0) options.row_labels = (flags & 32) != 0;
  if ((flags & 128) != 0) options.skipped_columns = {"2"};
  read(bytes, flags, options);
}

void fuzz_lists(std::string_view bytes, std::uint8_t flags) {
  read(bytes, flags, {.layout = Layout::lists});
}

void fuzz_baskets(std::string_view bytes, std::uint8_t flags) {
  read(bytes, flags, {.layout = Layout::baskets});
}

/// For JSON Lines too, which has a seed of its own.
void fuzz_log(std::string_view bytes, std::uint8_t flags) {
  ReadOptions options;
  if ((flags & 32) != 0) options.events = "view=1,buy=3e38,refund=-1";
  if ((flags & 64) != 0) options.time_format = "%d/%m/%Y";
  if ((flags & 128) != 0) options.values.returns = Returns::drop;
  read(bytes, flags & 7, options);
}

/// The two halves are the parts of one table.
void fuzz_parts(std::string_view bytes, std::uint8_t flags) {
  const std::size_t cut = std::min<std::size_t>(flags, bytes.size());
  const TemporaryFile first("first", bytes.substr(0, cut));
  const TemporaryFile second("second", bytes.substr(cut));
  summarize(read_ratings(std::vector{first.path(), second.path()}, {}, {.threads = 1}));
}

void fuzz_matrix_market(std::string_view bytes, std::uint8_t flags) {
  read(bytes, flags, {.layout = Layout::matrix_market});
}

void fuzz_items(std::string_view bytes, std::uint8_t flags) {
  const TemporaryFile items("items", bytes);
  read("a,1,4\nb,2,5\n", 0, {.items = items.path(), .keep_unrated_items = (flags & 1) != 0});
}

void append_records(std::string_view text, Separator separator,
                    std::vector<std::vector<std::string>>& table) {
  Records records;
  records.assign(text, separator, "text", 1);
  while (const Record* row = records.next())
    table.emplace_back(row->fields.begin(), row->fields.end());
}

/// A text that is cut where whole_records says must split into the same records as it does whole.
void fuzz_records(std::string_view text, std::uint8_t flags) {
  constexpr std::array separators{Separator::comma, Separator::tab, Separator::spaces,
                                  Separator::double_colon, Separator::none};
  const Separator separator = separators[flags % separators.size()];
  std::vector<std::vector<std::string>> whole;
  append_records(text, separator, whole);
  const std::size_t cut = whole_records(text.substr(0, flags / separators.size()), separator);
  std::vector<std::vector<std::string>> pieces;
  try {
    append_records(text.substr(0, cut), separator, pieces);
    append_records(text.substr(cut), separator, pieces);
  } catch (const Error&) {
    std::abort();
  }
  require(pieces == whole);
}

using Target = void (*)(std::string_view, std::uint8_t);
Target target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::map<std::string, Target> targets{
      {"--parser=rows", fuzz_rows},       {"--parser=sheet", fuzz_sheet},
      {"--parser=lists", fuzz_lists},     {"--parser=mtx", fuzz_matrix_market},
      {"--parser=items", fuzz_items},     {"--parser=records", fuzz_records},
      {"--parser=baskets", fuzz_baskets}, {"--parser=log", fuzz_log},
      {"--parser=json", fuzz_log},        {"--parser=parts", fuzz_parts}};
  for (const char* argument : std::span(*arguments, *count)) {
    if (targets.contains(argument)) target = targets.at(argument);
  }
  require(target != nullptr);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  try {
    target({reinterpret_cast<const char*>(data), size - 1}, data[size - 1]);
  } catch (const Error& error) {
    require(*error.what() != '\0');
  }
  return 0;
}

}  // namespace sparserec
