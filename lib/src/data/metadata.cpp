#include "data/metadata.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/strings.hpp"
#include "data/column_names.hpp"
#include "data/fields.hpp"
#include "data/folder.hpp"
#include "data/id_table.hpp"
#include "data/layouts.hpp"
#include "data/reindex.hpp"

namespace sparserec {
namespace {

/// The fields of the items met so far, by each item's code.
class Catalogue {
 public:
  explicit Catalogue(const Context& context) : context_(context) {}

  Index item(std::string_view id) { return items_.insert(id); }

  std::size_t field(const std::string& name, bool is_labels) {
    const auto found = std::ranges::find(fields_, name, &Field::name);
    if (found != fields_.end()) return found - fields_.begin();
    fields_.push_back({name, is_labels});
    return fields_.size() - 1;
  }

  /// An item may come again, as in a table of tags. Its first title stands, and the rest gathers.
  void add(Index item, std::size_t number, std::string_view text) {
    Field& field = fields_[number];
    if (text.empty() || text == "(no genres listed)") return;
    if (field.values.size() <= item) field.values.resize(item + 1);
    std::string& value = field.values[item];
    if (value == text || (field.name == "title" && !value.empty())) return;
    if (!value.empty()) value += field.is_labels ? '|' : ' ';
    value += text;
    bytes_ += text.size();
    require_memory(context_, 2.0 * bytes_, "reading the items");
  }

  void attach(Ratings::Contents& contents, const std::string& source, bool keep_unrated) const {
    const IdTable::Sorted listed = items_.sorted();
    const Ids all = unite(contents.items, listed.ids);
    const Index unlisted = all.size() - listed.ids.size();
    if (unlisted == contents.items.size() && unlisted > 0) {
      fail(ErrorCode::bad_data, "{} describes none of the rated items, such as {}. Check its ids",
           source, excerpt(contents.items[0]));
    }
    if (unlisted > 0) {
      contents.provenance.notes.push_back(
          fmt::format("items that {} does not describe: {}. They are kept", source, unlisted));
    }
    if (keep_unrated) widen(contents, contents.users, all);

    std::vector<std::string_view> ids(contents.items.size());
    for (Index item = 0; item < ids.size(); ++item) ids[item] = contents.items[item];
    const std::vector<Index> codes = items_.find(ids);
    for (const Field& field : fields_) {
      std::vector<std::string_view> values(ids.size());
      for (Index item = 0; item < ids.size(); ++item) {
        if (codes[item] < field.values.size()) values[item] = field.values[codes[item]];
      }
      contents.metadata.fields.push_back({field.name, field.is_labels, Texts(values)});
    }
  }

 private:
  struct Field {
    std::string name;
    bool is_labels;
    std::vector<std::string> values;
  };

  const Context& context_;
  IdTable items_;
  std::vector<Field> fields_;
  Offset bytes_ = 0;
};

/// MovieLens 100K's u.item: an id, a title, two dates, an address, and a flag for each genre.
void read_flagged_genres(TableReader& table, Catalogue& catalogue) {
  constexpr std::size_t first_flag = 5;
  constexpr std::array<std::string_view, 19> genres{
      "" /* unknown */, "Action", "Adventure", "Animation", "Children's", "Comedy",  "Crime",
      "Documentary",    "Drama",  "Fantasy",   "Film-Noir", "Horror",     "Musical", "Mystery",
      "Romance",        "Sci-Fi", "Thriller",  "War",       "Western"};
  const std::size_t title = catalogue.field("title", false);
  const std::size_t labels = catalogue.field("genres", true);
  table.for_each([&](const Record& row) {
    require_width(row, first_flag + genres.size(), "");
    const Index item = catalogue.item(row.id(0, "item"));
    catalogue.add(item, title, row[1]);
    for (std::size_t genre = 0; genre < genres.size(); ++genre) {
      if (read_value(row, first_flag + genre) != 0) catalogue.add(item, labels, genres[genre]);
    }
  });
}

/// The column whose name and values say that it holds the items' ids.
std::size_t find_id_column(const Record& header, Sample rows, const Ids& rated) {
  std::size_t best = 0;
  std::pair<bool, int> best_evidence{false, -2};
  for (std::size_t field = 0; field < header.width(); ++field) {
    const std::optional<NamedRole> named = role_of(header[field]);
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

/// Names for the columns of a table that has none.
Record usual_header(const Location& file, Sample rows) {
  Record header = rows.front();
  header.fields.assign(std::max<std::size_t>(common_width(rows).width, 2), "text");
  header.fields[0] = "item";
  header.fields[1] = "title";
  if (file.plain_name() == "movies.dat") header.fields = {"item", "title", "genres"};
  if (file.plain_name() == "tags.dat") header.fields = {"user", "item", "tag", "time"};
  return header;
}

bool any_value(Sample rows, std::size_t field, std::string_view part) {
  return std::ranges::any_of(rows,
                             [&](const Record& row) { return row[field].find(part) != part.npos; });
}

struct TextColumn {
  std::size_t field;
  std::size_t target;
  bool has_commas_between_labels;
};

/// Every column but the id, and those of users, times and addresses.
std::vector<TextColumn> choose_text_columns(const Record& header, std::size_t id, Sample rows,
                                            Catalogue& catalogue) {
  constexpr std::array<std::string_view, 8> label_names{
      "genres", "genre", "tags", "tag", "categories", "category", "keywords", "labels"};
  std::vector<TextColumn> columns;
  bool has_title = std::ranges::count(header.fields, "title", plain_column_name) > 0;
  for (std::size_t field = 0; field < header.width(); ++field) {
    const auto is_address = [&](const Record& row) {
      return row[field].starts_with("http://") || row[field].starts_with("https://");
    };
    const std::string plain = plain_column_name(header[field]);
    if (field == id || plain.empty() || plain == "id" || names_role(header[field], Role::user) ||
        names_role(header[field], Role::time) ||
        2 * std::ranges::count_if(rows, is_address) > std::ssize(rows)) {
      continue;
    }
    std::string name = plain == "tag" ? "tags" : ascii_lower(header[field]);
    if (!has_title && (plain == "name" || names_role(header[field], Role::item))) {
      name = "title";
      has_title = true;
    }
    const bool has_bars = any_value(rows, field, "|");
    const bool is_labels =
        std::ranges::count(label_names, plain) > 0 || (plain == "text" && has_bars);
    if (plain == "text" && has_bars) name = "labels";
    columns.push_back(
        {field, catalogue.field(name, is_labels), is_labels && !has_bars && plain != "tag"});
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

void read_item_table(TableReader& table, const Location& file, const Ids& rated,
                     Catalogue& catalogue) {
  constexpr std::size_t most_columns = 10'000;
  const Record& top = table.sample().front();
  if (top.fields.size() > most_columns) {
    top.fail(fmt::format("a table of items may have at most {} columns", most_columns));
  }
  const bool has_header = !rated.find(top[0]) && std::ranges::none_of(top.fields, is_number);
  const Record header = has_header ? top : usual_header(file, table.sample());
  table.drop_rows(has_header ? 1 : 0);
  const std::size_t id = find_id_column(header, table.sample(), rated);
  const std::vector<TextColumn> columns =
      choose_text_columns(header, id, table.sample(), catalogue);
  table.for_each([&](const Record& row) {
    if (row.width() > header.width()) require_width(row, header.width(), "");
    const Index item = catalogue.item(row.id(id, "item"));
    for (const TextColumn& column : columns) {
      const std::string_view text = row[column.field];
      catalogue.add(item, column.target,
                    column.has_commas_between_labels ? commas_to_bars(text) : std::string(text));
    }
  });
}

}  // namespace

void attach_metadata(Ratings::Contents& contents, std::span<const Location> files,
                     const ReadOptions& options, const Context& context) {
  if (files.empty()) return;
  Catalogue catalogue(context);
  for (const Location& file : files) {
    TableReader table(
        file,
        {.encoding = options.encoding.empty() ? known_encoding(file) : options.encoding,
         .spaces_may_separate = false},
        context);
    if (table.sample().empty()) continue;
    if (file.plain_name() == "u.item" && table.separator() == Separator::pipe) {
      read_flagged_genres(table, catalogue);
    } else {
      read_item_table(table, file, contents.items, catalogue);
    }
  }
  catalogue.attach(contents, files.front().name(), options.keep_unrated_items);
}

}  // namespace sparserec
