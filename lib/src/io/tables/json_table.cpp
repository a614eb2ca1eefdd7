#include "io/tables/json_table.hpp"

#include <simdjson.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "io/tables/piece_wrappers.hpp"
#include "io/tables/text_arena.hpp"

namespace sparserec {
namespace {

namespace json = simdjson::ondemand;

static_assert(Records::padding >= simdjson::SIMDJSON_PADDING);

constexpr int most_levels = 32;

struct JsonColumns {
  std::deque<std::string> names;
  std::map<std::string_view, std::size_t> places;
  std::vector<FieldUse> uses;
  bool is_open = true;  ///< A new key is a new column.
  decltype(TableOptions::on_late_key) on_late_key;

  void add(std::string_view name) {
    places.emplace(names.emplace_back(name), uses.size());
    uses.push_back(FieldUse::text);
  }
};

class alignas(64) JsonPiece final : public Piece {
 public:
  explicit JsonPiece(JsonColumns& columns) : columns_(columns) {}

  void assign(Piece& lines) {
    lines_ = &lines;
    texts_.clear();
  }

  const Record* next() override {
    const Record* const line = lines_->next();
    return line != nullptr ? &parse(*line) : nullptr;
  }

  const Record& parse(const Record& line) {
    record_.source = line.source;
    record_.line = record_.last_line = line.line;
    record_.fields.assign(columns_.uses.size(), {});
    expected_ = 0;
    late_in_row_.clear();
    path_.clear();
    const std::string_view text = line[0];
    try {
      json::document document =
          parser_.iterate(text.data(), text.size(), text.size() + Records::padding);
      read_object(document.get_object(), 1);
      if (document.current_location().error() != simdjson::OUT_OF_BOUNDS)
        line.fail("something follows the JSON object. Put each object on a line of its own");
    } catch (const simdjson::simdjson_error&) {
      line.fail(
          "this is not one whole JSON object. The file may be damaged or cut short; in JSON "
          "Lines each object has a line of its own");
    }
    if (!late_in_row_.empty()) report_late_keys();
    return record_;
  }

 private:
  void check_depth(int level) const {
    if (level > most_levels) record_.fail(fmt::format("the limit of nesting is {}", most_levels));
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as most_levels.
  void read_object(json::object object, int level) {
    check_depth(level);
    const std::size_t outer = path_.size();
    for (auto member : object) {
      std::string_view key = member.unescaped_key();
      json::value value = member.value();
      const bool is_object = value.raw_json_token().starts_with('{');
      if (outer > 0 || is_object) key = path_.erase(outer).append(key);
      if (is_object) {
        path_ += '.';
        read_object(value.get_object(), level + 1);
      } else if (const std::optional<std::size_t> field = find(key)) {
        read_field(*field, value, level);
      }
    }
  }

  std::optional<std::size_t> find(std::string_view key) {
    // Lines mostly have their keys in one order.
    if (expected_ < columns_.uses.size() && columns_.names[expected_] == key) return expected_++;
    if (columns_.is_open && !columns_.places.contains(key)) {
      if (columns_.uses.size() == max_named_columns)
        record_.fail(
            fmt::format("the lines have more keys than the limit of {}", max_named_columns));
      columns_.add(key);
      record_.fields.emplace_back();
    }
    const auto found = columns_.places.find(key);
    if (found == columns_.places.end()) {
      late_in_row_.push_back(texts_.keep(key));
      return std::nullopt;
    }
    expected_ = found->second + 1;
    return found->second;
  }

  /// Each is reported once, and again wherever it may have taken the place of an id.
  void report_late_keys() {
    bool lacks_id = false;
    for (std::size_t field = 0; field < columns_.uses.size(); ++field)
      lacks_id |= columns_.uses[field] == FieldUse::id && record_[field].empty();
    if (late_keys_.size() > max_named_columns) late_keys_.clear();
    for (const std::string_view key : late_in_row_) {
      if (!columns_.on_late_key || (!lacks_id && late_keys_.contains(key))) continue;
      late_keys_.emplace(key);
      columns_.on_late_key({.fields = {columns_.names.begin(), columns_.names.end()}}, record_,
                           key);
    }
  }

  void read_field(std::size_t field, json::value value, int level) {
    const FieldUse use = columns_.uses[field];
    if (use == FieldUse::none) return;
    if (!value.raw_json_token().starts_with('[')) {
      record_.fields[field] = scalar(value);
    } else if (use == FieldUse::id) {
      record_.fail(fmt::format("{} holds a list, and not one id. Give each id a row of its own",
                               excerpt(columns_.names[field])));
    } else {
      std::string joined;
      append_list(value.get_array(), joined, level + 1);
      record_.fields[field] = texts_.keep(joined);
    }
    if (use == FieldUse::id) record_.require_one_line(field);
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as most_levels.
  void append_list(json::array list, std::string& joined, int level) {
    check_depth(level);
    for (json::value value : list) {
      const std::string_view token = value.raw_json_token();
      if (token.starts_with('[')) {
        append_list(value.get_array(), joined, level + 1);
      } else if (!token.starts_with('{')) {
        append_label(joined, scalar(value));
      }
    }
  }

  /// Python writes NaN for a number that is lacking, though JSON has no such word.
  std::string_view scalar(json::value value) {
    const std::string_view token = trim(value.raw_json_token());
    if (token.starts_with('"')) {
      const bool is_as_written =
          token.size() >= 2 && token.ends_with('"') && token.find('\\') == npos;
      return trim(is_as_written ? token.substr(1, token.size() - 2)
                                : texts_.keep(value.get_string()));
    }
    if (token == "null" || token == "NaN") return {};
    const auto is_in_number = [](char c) {
      return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+' || c == 'e' || c == 'E';
    };
    if ((token.empty() || !std::ranges::all_of(token, is_in_number)) && token != "true" &&
        token != "false" && !token.ends_with("Infinity")) {
      record_.fail(fmt::format("{} is no JSON value", excerpt(token)));
    }
    return token;
  }

  JsonColumns& columns_;
  Piece* lines_ = nullptr;
  json::parser parser_;
  TextArena texts_;
  Record record_{.is_typed = true};
  std::string path_;
  std::size_t expected_ = 0;
  std::vector<std::string_view> late_in_row_;
  std::set<std::string, std::less<>> late_keys_;
};

class JsonTable final : public Table {
 public:
  JsonTable(std::unique_ptr<TextTable> lines, const TableOptions& options)
      : lines_(std::move(lines)) {
    for (const std::string& key : options.keys) columns_.add(key);
    columns_.is_open = options.keys.empty();
    columns_.on_late_key = options.on_late_key;
    sample_.push_back({.source = name()});
    for (const Record& line : lines_->sample()) sample_.push_back(sampled_.parse(line));
    sample_.front().fields.assign(columns_.names.begin(), columns_.names.end());
    for (Record& row : sample_) row.fields.resize(columns_.names.size());
    columns_.is_open = false;
    if (!options.keys.empty()) require_common_keys();
  }

  const std::string& name() const override { return lines_->name(); }
  std::string format() const override { return "of JSON Lines"; }
  Progress progress() const override { return lines_->progress(); }
  std::optional<bool> has_names() const override { return true; }
  TextTable* lines() override { return lines_.get(); }

  void select(std::span<const FieldUse> uses) override {
    columns_.uses.assign(uses.begin(), uses.end());
    columns_.uses.resize(columns_.names.size(), FieldUse::none);
  }

  std::vector<Piece*> next(std::size_t count) override {
    return wrap_pieces(lines_->next(count), pieces_, columns_);
  }

 private:
  /// A part need not have every key, since writers leave out nulls. But it must have some values.
  void require_common_keys() const {
    const auto is_empty = [](const Record& row) { return row.width() == 0; };
    if (sample_.size() == 1 || !std::ranges::all_of(sample().subspan(1), is_empty)) return;
    fail(ErrorCode::bad_data,
         "{} has none of the first file's keys ({}). The files of one table must agree", name(),
         list_fields(sample_.front()));
  }

  std::unique_ptr<TextTable> lines_;
  JsonColumns columns_;
  JsonPiece sampled_{columns_};
  std::deque<JsonPiece> pieces_;
};

}  // namespace

std::unique_ptr<Table> json_table(std::unique_ptr<TextTable> lines, const TableOptions& options) {
  return std::make_unique<JsonTable>(std::move(lines), options);
}

}  // namespace sparserec
