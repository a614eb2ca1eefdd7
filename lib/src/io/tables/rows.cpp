// The layout in which a row is one event.
#include <algorithm>
#include <limits>
#include <mutex>

#include "base/fail.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/layouts.hpp"
#include "io/tables/time_column.hpp"

namespace sparserec {
namespace {

constexpr Time end_of_1970 = 365 * seconds_per_day;

/// The types of event in one piece. They are few, so a search from the start is quickest.
class TypeCounter {
 public:
  explicit TypeCounter(const EventWeights& weights) : weights_(weights) {}

  /// Nothing if there are too many types.
  std::optional<float> count_and_weigh(std::string_view type) {
    auto found = std::ranges::find(types_, type, &Type::name);
    if (found == types_.end()) {
      if (types_.size() == max_event_types) return std::nullopt;
      found = types_.insert(found, {type, weights_.of(type)});
    }
    ++found->count;
    return found->weight;
  }

  void add_to(RowCounts& counts) const {
    for (const Type& type : types_) counts.by_event[std::string(type.name)] += type.count;
  }

 private:
  struct Type {
    std::string_view name;
    float weight = 0;
    Offset count = 0;
  };

  const EventWeights& weights_;
  std::vector<Type> types_;
};

class RowParser {
 public:
  RowParser(const RowColumns& columns, const ProfiledSample& sample, DateReader dates,
            const ReadOptions& options)
      : columns_(columns),
        header_(sample.header),
        missing_(options.missing),
        weights_(options.events),
        unrated_(options.values.unrated.value_or(std::string(unrated_word))),
        dates_(std::move(dates)),
        has_decimal_comma_(
            columns.value &&
            (shows_decimal_comma(sample.rows, *columns.value, *columns.value + 1) ||
             (columns.is_count && shows_grouped_counts(sample.rows, *columns.value)))) {}

  /// Pieces come in any order, on all threads.
  void parse(Piece& piece, RawEntries& entries, Parsed& parsed) {
    Scratch scratch{TypeCounter(weights_), dates_};
    Record last;
    std::string_view last_label;
    while (const Record* row = piece.next()) {
      if (row->is_blank()) continue;
      if (row->fields.size() != columns_.width) check_width(*row);
      if (last.line == 0) last = {.source = row->source, .unit = row->unit};
      last.line = row->line;
      last_label = row->fields.front();
      add(*row, entries, scratch);
    }
    scratch.types.add_to(scratch.counts);
    const std::lock_guard lock(mutex_);
    parsed.counts += scratch.counts;
    if (parsed.counts.by_event.size() > max_event_types) refuse_types(last);
    if (last.line <= parsed.last_rows[piece.part].line) return;
    parsed.last_rows[piece.part] = {
        last.line, is_totals_label(last_label)
                       ? fmt::format("{}: the last row, {}, looks like totals. Remove it",
                                     last.place(), excerpt(last_label))
                       : ""};
  }

 private:
  struct Scratch {
    TypeCounter types;
    DateReader dates;
    RowCounts counts;
  };

  void check_width(const Record& row) const {
    if (header_ == nullptr) refuse_item_blocks({&row, 1});
    require_width(row, columns_.width,
                  header_ != nullptr
                      ? ""
                      : ". Give ⟦layout=lists⟧ if a line is a user and their items, or "
                        "⟦layout=baskets⟧ if it is items alone");
  }

  [[noreturn]] void refuse_types(const Record& row) const {
    row.fail(*columns_.event, fmt::format("there are more types of event than the limit of {}. If "
                                          "this column holds none, give {}",
                                          max_event_types, columns_.with(Role::event, "-")));
  }

  [[noreturn]] void refuse_time(const Record& row) const {
    const bool is_clock = columns_.clock && !parse_clock(row[*columns_.clock]);
    const std::size_t field = is_clock ? *columns_.clock : *columns_.time;
    const std::string text =
        row.has_number(field) ? fmt::format("{}", row.numbers[field]) : std::string(row[field]);
    const std::string& format = dates_.format();
    const bool may_be_format = !text.empty() && !is_clock && !parse_clock(text);
    row.fail(field,
             fmt::format("{} is not {}. {} ⟦missing=time=invalid⟧ to leave out such rows, or {} to "
                         "read no times",
                         excerpt(text),
                         is_clock ? "a time of day"
                         : format.empty()
                             ? "a date in a known form, or a number since 1970, up to 2105"
                             : fmt::format("a time from 1970 to 2105 in the format {}", format),
                         may_be_format ? "Give its ⟦time_format⟧, or" : "Give",
                         columns_.with(Role::time, "-")));
  }

  bool is_missing(const Record& row, std::string_view user, std::string_view item) const {
    const std::optional<std::size_t> field = columns_.value;
    if (missing_.is_no_id(Role::user, user, field.has_value()) ||
        missing_.is_no_id(Role::item, item, field.has_value())) {
      return true;
    }
    if (!field) return false;
    return row.has_number(*field) ? missing_.matches(static_cast<float>(row.numbers[*field]))
                                  : missing_.matches(row[*field]);
  }

  float value(const Record& row, std::size_t field) const {
    if (row.has_number(field)) {
      const auto value = static_cast<float>(row.numbers[field]);
      if (!std::isfinite(value))
        row.fail(field, fmt::format("the value {} is not a finite number", row.numbers[field]));
      return value;
    }
    const std::string_view text = row[field];
    if (text == unrated_word || text == unrated_) return unrated;
    // A view has no quantity.
    if (text.empty() && columns_.event && columns_.is_count) return 1;
    return read_value(row, field, has_decimal_comma_, true);
  }

  void add(const Record& row, RawEntries& entries, Scratch& scratch) const {
    float weight = 1;
    if (columns_.event) {
      const std::optional<float> found = scratch.types.count_and_weigh(row[*columns_.event]);
      if (!found) refuse_types(row);
      if (*found == 0) return;
      weight = *found;
    }
    if (row[*columns_.user].empty() || row[*columns_.item].empty()) {
      ++(row[*columns_.user].empty() ? scratch.counts.guests : scratch.counts.without_item);
      return;
    }
    const std::string_view user = row.id(*columns_.user, "user");
    const std::string_view item = row.id(*columns_.item, "item");
    if (header_ != nullptr && item == (*header_)[*columns_.item] &&
        user.ends_with((*header_)[*columns_.user])) {
      row.fail("the header comes again, as it does where files were joined. Remove it");
    }
    if (!missing_.is_empty() && is_missing(row, user, item)) {
      ++scratch.counts.missing;
      return;
    }
    float amount = columns_.value ? value(row, *columns_.value) : 1;
    if (weight != 1) amount = weighted(amount, weight);
    if (columns_.time) {
      const std::optional<Time> time = read_time(row, columns_, scratch.dates);
      if (!time && !missing_.covers_bad_times()) refuse_time(row);
      if (!time) {
        ++scratch.counts.missing;
        return;
      }
      entries.times.push_back(*time);
      scratch.counts.in_1970 += *time < end_of_1970 ? 1 : 0;
    }
    entries.add(user, item, amount);
  }

  /// A return stays one, whether its type says so, or its count, or both.
  static float weighted(float count, float weight) {
    const double size = std::min<double>(std::abs(double{weight} * (is_rated(count) ? count : 1)),
                                         std::numeric_limits<float>::max());
    return static_cast<float>(count < 0 || weight < 0 ? -size : size);
  }

  RowColumns columns_;
  const Record* header_;
  MissingMarks missing_;
  EventWeights weights_;
  std::string unrated_;
  DateReader dates_;
  bool has_decimal_comma_;
  std::mutex mutex_;
};

ValueKind kind_of_values(const RowColumns& columns, const ProfiledSample& sample,
                         const Parsing& parsing) {
  const ReadOptions& options = parsing.options;
  if (!options.events.empty() && !columns.event && parsing.precedent == nullptr) {
    sample.top().fail(
        fmt::format("⟦events⟧ is given, and no column holds types of event. Name it, as in {}",
                    columns.with(Role::event, sample.header != nullptr ? "NAME" : "NUMBER")));
  }
  const bool has_weights = columns.event && !EventWeights(options.events).only_filters();
  if (!columns.value) return has_weights ? ValueKind::counts : ValueKind::none;
  if (columns.is_count || options.values.returns) return ValueKind::counts;
  if (has_weights && options.values.feedback != Feedback::implicit) {
    fail(
        ErrorCode::invalid_argument,
        "the weights of ⟦events⟧ are for counts, and {} is read as ratings. Name the types without "
        "weights, or leave the ratings out with {}",
        sample.name(*columns.value), columns.with(Role::rating, "-"));
  }
  return ValueKind::ratings;
}

/// Returns the reader of the times, and says what was assumed of them.
DateReader prepare_times(const Parsing& parsing, const ProfiledSample& sample, Parsed& parsed) {
  const RowColumns& columns = *parsed.columns;
  Provenance& provenance = parsed.provenance;
  const bool is_given = !parsing.options.time_format.empty();
  if (!columns.time) {
    provenance.likely_time = likely_time(columns, sample);
    const bool is_declined = parsing.options.columns.find("time=-") != std::string::npos;
    if (!provenance.likely_time.empty() && !is_declined) {
      provenance.notes.push_back(provenance.likely_time);
    } else if (is_given) {
      provenance.notes.emplace_back(
          "⟦time_format⟧ has no effect, since no column is read as the time");
    }
    return DateReader();
  }
  DateReader dates = settle_time_format(parsing, sample, *columns.time);
  parsed.time_format = dates.format();
  if (!is_given && !dates.format().empty())
    provenance.notes.emplace_back(
        fmt::format("times read as ⟦time_format={}⟧", as_typed(dates.format())));
  return dates;
}

}  // namespace

Parsed parse_rows(const Parsing& parsing) {
  Table& table = parsing.table;
  Parsed parsed{Layout::rows};
  const Record* const header = parsing.take_header(Layout::rows, parsed.provenance);
  const ProfiledSample sample(header, table.sample());
  if (header == nullptr && sample.rows.empty())
    fail(ErrorCode::bad_data, "{} holds no ratings", table.name());
  if (sample.columns.size() < 2) {
    sample.top().fail(
        "a row needs a user and an item, separated by a comma, a semicolon, a tab, a pipe, "
        "spaces or '::'");
  }
  const bool follows_precedent = header == nullptr && parsing.precedent != nullptr &&
                                 parsing.precedent->columns->width == sample.columns.size();
  const RowColumns& columns = parsed.columns.emplace(
      follows_precedent ? *parsing.precedent->columns : choose_columns(sample, parsing.options));
  // A test table may well have one row for each user.
  if (parsing.precedent == nullptr) parsed.contradictions = find_contradictions(columns, sample);
  parsed.values = kind_of_values(columns, sample, parsing);

  const DateReader dates = prepare_times(parsing, sample, parsed);
  table.select(columns.uses(use_of_times(dates)));
  RowParser parser(columns, sample, dates, parsing.options);
  try {
    parsing.collect(Parsing::Order::any, parsed, [&](Piece& piece, RawEntries& entries) {
      parser.parse(piece, entries, parsed);
    });
  } catch (const Error& error) {
    // A wrong role is the likelier cause of a bad field, and the error's own advice would keep it.
    if (error.code() != ErrorCode::bad_data || parsed.contradictions.empty()) throw;
    const Contradiction& first = parsed.contradictions.front();
    if (first.if_unique) throw;
    sample.top().fail(first.doubt.marked());
  }
  if (!dates.format().empty()) parsed.counts.in_1970 = 0;

  const std::string_view heading = header == nullptr  ? ", with no header"
                                   : header->line > 0 ? ", with a header"
                                                      : "";
  if (const std::string& events = parsing.options.events; !EventWeights(events).named().empty())
    parsed.provenance.event_weights = events;
  for (const auto& [field, role] : {std::pair(columns.user, Role::user),
                                    {columns.item, Role::item},
                                    {columns.value, columns.value_role()},
                                    {columns.time, Role::time},
                                    {columns.event, Role::event}}) {
    if (field && header != nullptr)
      parsed.provenance.column_roles.emplace((*header)[*field], name_of(role));
  }
  parsed.provenance.user_type = table.type_of(*columns.user);
  parsed.provenance.item_type = table.type_of(*columns.item);
  parsed.provenance.format =
      fmt::format("rows {}{}: {}", table.format(), heading, describe(columns, sample));
  return parsed;
}

}  // namespace sparserec
