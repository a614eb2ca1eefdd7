#include "io/metadata.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/strings.hpp"
#include "data/id_table.hpp"
#include "data/reindex.hpp"
#include "io/open_table.hpp"
#include "io/sources/folder.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/fields.hpp"

namespace sparserec {
namespace {

enum class Content {
  text,
  labels,         ///< Between bars, or one to a cell.
  listed_labels,  ///< Between commas.
  flag,           ///< 1 if the item has the column's name as a label.
  numbers,
};

/// The fields of the items met so far, by each item's code.
class ItemTable {
 public:
  explicit ItemTable(const Context& context) : context_(context) {}

  Index item(std::string_view id) { return items_.insert(id); }

  std::size_t field(const std::string& name, Content content) {
    const bool is_numbers = content == Content::numbers;
    const auto found = std::ranges::find_if(fields_, [&](const Field& field) {
      return field.name == name && field.is_numbers == is_numbers;
    });
    if (found != fields_.end()) return found - fields_.begin();
    fields_.push_back({name, content != Content::text, is_numbers});
    return fields_.size() - 1;
  }

  /// An item may come again, as in a table of tags. Its first title stands, and the rest gathers.
  void add(Index item, std::size_t number, std::string_view text) {
    Field& field = fields_[number];
    if (text.empty() || text == "(no genres listed)") return;
    if (field.values.size() <= item) field.values.resize(item + 1);
    std::string& value = field.values[item];
    if (value == text || (field.name == "title" && !value.empty())) return;
    if (!value.empty()) value += '|';
    value += text;
    bytes_ += text.size();
    require_memory(context_, 2.0 * bytes_, "reading the items");
  }

  void attach(Log& log, const std::string& source, bool keep_unrated) const {
    const IdTable::Sorted listed = items_.sorted();
    const Ids all = unite(log.items, listed.ids);
    const Index unlisted = all.size() - listed.ids.size();
    if (unlisted == log.items.size() && unlisted > 0) {
      fail(ErrorCode::bad_data, "{} describes none of the rated items, such as {}. Check its ids",
           source, excerpt(log.items[0]));
    }
    if (unlisted > 0) {
      log.provenance.notes.push_back(
          fmt::format("items that {} does not describe: {}. They are kept", source, unlisted));
    }
    if (keep_unrated) widen(log, log.users, all);
    log.metadata.is_whole = log.items.size() == all.size();

    std::vector<std::string_view> ids(log.items.size());
    for (Index item = 0; item < ids.size(); ++item) ids[item] = log.items[item];
    std::vector<Index> codes(ids.size());
    items_.find(ids, codes);
    for (const Field& field : fields_) {
      std::vector<std::string_view> values(ids.size());
      for (Index item = 0; item < ids.size(); ++item) {
        if (codes[item] < field.values.size()) values[item] = field.values[codes[item]];
      }
      (field.is_numbers ? log.metadata.numbers : log.metadata.fields)
          .push_back({field.name, field.is_labels, Texts(values)});
    }
  }

 private:
  struct Field {
    std::string name;
    bool is_labels;
    bool is_numbers;
    std::vector<std::string> values;
  };

  const Context& context_;
  IdTable items_;
  std::vector<Field> fields_;
  Offset bytes_ = 0;
};

/// The column whose name and values say that it holds the items' ids.
std::size_t find_id_column(const Record& header, Sample rows, const Log& log) {
  const Ids& rated = log.items;
  const ColumnRoles& roles = log.provenance.column_roles;
  std::size_t best = 0;
  std::pair<bool, int> best_evidence{false, -2};
  for (std::size_t field = 0; field < header.width(); ++field) {
    const auto as_in_log = roles.find(header[field]);
    std::optional<NamedRole> named = role_of(header[field]);
    if (!named && as_in_log != roles.end()) named = role_of(as_in_log->second);
    const bool names_item = named && named->role == Role::item;
    const bool is_id = plain_column_name(header[field]) == "id";
    if (!names_item && !is_id && field > 0) continue;
    const auto is_rated_item = [&](const Record& row) {
      return rated.find(row[field]).has_value();
    };
    const std::pair evidence{std::ranges::any_of(rows, is_rated_item),
                             names_item ? named->certainty : (is_id ? 3 : -1)};
    if (evidence <= best_evidence) continue;
    best = field;
    best_evidence = evidence;
  }
  return best;
}

bool any_holds(Sample rows, std::size_t field, char symbol) {
  return std::ranges::any_of(
      rows, [&](const Record& row) { return row[field].find(symbol) != std::string_view::npos; });
}

/// Names for the columns of a table that has none. A column with no name is not read.
Record usual_header(const Location& file, Sample rows) {
  Record header = rows.front();
  const std::string name = file.plain_name();
  if (name == "u.item" && header.fields.size() == 24) {
    header.fields = {"item",        "title",     "",          "",           "",       "",
                     "Action",      "Adventure", "Animation", "Children's", "Comedy", "Crime",
                     "Documentary", "Drama",     "Fantasy",   "Film-Noir",  "Horror", "Musical",
                     "Mystery",     "Romance",   "Sci-Fi",    "Thriller",   "War",    "Western"};
  } else if (name == "movies.dat") {
    header.fields = {"item", "title", "genres"};
  } else if (name == "tags.dat") {
    header.fields = {"user", "item", "tag", "time"};
  } else {
    header.fields = {"item", "title"};
    for (std::size_t field = 2; field < common_width(rows).width; ++field) {
      header.fields.emplace_back(any_holds(rows, field, '|') ? "labels" : "text");
    }
  }
  return header;
}

/// Nothing for a column of users, times or addresses.
std::optional<Content> judge_column(const Record& header, std::size_t field, Sample rows) {
  constexpr std::array<std::string_view, 7> label_names{
      "genres", "genre", "tags", "categories", "category", "keywords", "labels"};
  const std::string name = plain_column_name(header[field]);
  const auto all = [&](const auto& holds) {
    return std::ranges::any_of(rows, [&](const Record& row) { return !row[field].empty(); }) &&
           std::ranges::all_of(
               rows, [&](const Record& row) { return row[field].empty() || holds(row[field]); });
  };
  if (name.empty() || names_role(header[field], Role::user) ||
      names_role(header[field], Role::time)) {
    return std::nullopt;
  }
  if (name == "title" || name == "year") return Content::text;
  if (name == "tag") return Content::labels;
  if (std::ranges::count(label_names, name) > 0) {
    return any_holds(rows, field, '|') ? Content::labels : Content::listed_labels;
  }
  if (name != "text" && all([](std::string_view text) { return text == "0" || text == "1"; }))
    return Content::flag;
  const auto is_address = [](std::string_view text) { return text.starts_with("http"); };
  if (all(is_number)) return Content::numbers;
  return all(is_address) ? std::nullopt : std::optional(Content::text);
}

struct ItemColumn {
  std::size_t field;
  Content content;
  std::size_t target;  ///< Among the table's fields.
};

std::vector<ItemColumn> choose_item_columns(const Record& header, std::size_t id, Sample rows,
                                            bool has_header, ItemTable& items) {
  std::vector<ItemColumn> columns;
  bool has_title = std::ranges::count(header.fields, "title", plain_column_name) > 0;
  for (std::size_t field = 0; field < header.width(); ++field) {
    const std::optional<Content> content = judge_column(header, field, rows);
    if (field == id || !content) continue;
    std::string name = content == Content::flag ? "genres" : ascii_lower(header[field]);
    if (name == "tag") name = "tags";
    if (!has_title && content == Content::text &&
        (name == "name" || names_role(name, Role::item))) {
      name = "title";
      has_title = true;
    }
    columns.push_back({field, *content, items.field(name, *content)});
    if (content == Content::flag && has_header) {
      columns.push_back(
          {field, Content::numbers, items.field(ascii_lower(header[field]), Content::numbers)});
    }
  }
  return columns;
}

std::string commas_to_bars(std::string_view text) {
  std::string labels;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(",;", start), text.size());
    labels.append(start > 0 ? "|" : "").append(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return labels;
}

/// The place in the sample of the first row that is no title.
std::size_t below_titles(const Table& table, const Ids& rated) {
  const Sample sample = table.sample();
  const auto is_title = [&](const Record& row) {
    return row.width() < std::min<std::size_t>(common_width(sample).width, 3) &&
           !rated.find(row[0]) && !is_number(row[0]) && !role_of(row[0]);
  };
  return table.has_names() ? 0 : std::ranges::find_if_not(sample, is_title) - sample.begin();
}

std::optional<std::size_t> find_item_header(const Table& table, const Ids& rated) {
  const std::size_t place = below_titles(table, rated);
  const Record& top = table.sample()[place];
  const bool has_header = table.has_names().value_or(!rated.find(top[0]) &&
                                                     std::ranges::none_of(top.fields, is_number));
  return has_header ? std::optional(place) : std::nullopt;
}

void read_item_table(Table& table, const TableSource& source, const Log& log, ItemTable& items) {
  const Ids& rated = log.items;
  const bool has_header = find_item_header(table, rated).has_value();
  table.drop_rows(below_titles(table, rated));
  const Record& top = table.sample().front();
  if (top.fields.size() > max_named_columns) {
    top.fail(fmt::format("a table of items may have at most {} columns", max_named_columns));
  }
  const Record header = has_header ? top : usual_header(source.parts.front(), table.sample());
  table.drop_rows(has_header ? 1 : 0);
  const std::size_t id = find_id_column(header, table.sample(), log);
  const std::vector<ItemColumn> columns =
      choose_item_columns(header, id, table.sample(), has_header, items);
  std::vector<FieldUse> uses(std::max(header.width(), id + 1), FieldUse::none);
  for (const ItemColumn& column : columns) uses[column.field] = FieldUse::text;
  uses[id] = FieldUse::id;
  table.select(uses);
  table.for_each([&](const Record& row) {
    if (row.width() > header.width()) require_width(row, header.width(), "");
    const Index item = items.item(row.id(id, "item"));
    for (const auto& [field, content, target] : columns) {
      if (content == Content::flag) {
        if (!row[field].empty() && row[field] != "0") items.add(item, target, header[field]);
      } else if (content == Content::listed_labels) {
        items.add(item, target, commas_to_bars(row[field]));
      } else {
        items.add(item, target, row[field]);
      }
    }
  });
}

}  // namespace

void attach_metadata(Log& log, std::span<const TableSource> tables, const ReadOptions& options,
                     const Context& context) {
  if (tables.empty()) return;
  ItemTable items(context);
  std::set<std::string> late_keys;
  const auto note_key = [&](const Record& /*names*/, const Record& /*row*/, std::string_view key) {
    if (late_keys.size() < max_named_columns) late_keys.emplace(key);
  };
  const auto header_of = [&](const Table& table) { return find_item_header(table, log.items); };
  for (const TableSource& source : tables) {
    const bool is_known = options.encoding.empty() && source.parts.size() == 1;
    const std::unique_ptr<Table> table = open_table(
        source,
        {.encoding = is_known ? known_encoding(source.parts.front(), context) : options.encoding,
         .spaces_may_separate = false,
         .on_late_key = note_key},
        header_of, context);
    if (!table->sample().empty()) read_item_table(*table, source, log, items);
  }
  if (!late_keys.empty()) {
    log.provenance.notes.emplace_back(fmt::format(
        "keys of {} that are not read, since its first {} lines lack them: {}", tables.front().name,
        sample_rows, list_fields({.fields = {late_keys.begin(), late_keys.end()}})));
  }
  items.attach(log, tables.front().name, options.keep_unrated_items);
}

}  // namespace sparserec
