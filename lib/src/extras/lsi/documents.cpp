#include <algorithm>
#include <atomic>
#include <system_error>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/memory.hpp"
#include "base/strings.hpp"
#include "extras/lsi/column_names.hpp"
#include "extras/lsi/lines.hpp"
#include "io/container.hpp"
#include "io/sources/text_source.hpp"
#include "io/tables/records.hpp"
#include "sparserec/lsi.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

struct Line {
  std::string_view text;
  std::uint64_t number = 0;
};

/// Those that are not blank.
std::vector<Line> split_lines(std::string_view text) {
  std::vector<Line> lines;
  for (std::uint64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (!trim(line).empty()) lines.push_back({line, number});
  }
  return lines;
}

/// The letter of the SMART field that a line opens, or 0.
char field_mark(std::string_view line) {
  const bool is_mark = line.size() >= 2 && line[0] == '.' && line[1] >= 'A' && line[1] <= 'Z' &&
                       trim(line.substr(2, 1)).empty();
  return is_mark ? line[1] : '\0';
}

/// What stands before the first tab; empty if there is no tab.
std::string_view leading_id(std::string_view line) {
  const std::size_t tab = line.find('\t');
  return tab == std::string_view::npos ? std::string_view() : trim(line.substr(0, tab));
}

/// The first of the two that a line holds.
Separator csv_separator(std::string_view line) {
  return line.find(';') < line.find(',') ? Separator::semicolon : Separator::comma;
}

/// As in "doc_id" and "movieId".
bool is_id_heading(std::string_view heading) {
  const bool is_one_word = trim(heading).find(' ') == std::string_view::npos;
  return names_column(heading, id_columns) ||
         (is_one_word && (heading.ends_with("Id") || heading.ends_with("_id")));
}

/// The column that a CSV header gives to ids, if the line is such a header.
std::optional<std::size_t> find_id_column(std::string_view line) {
  const auto headings = split_at(line, static_cast<char>(csv_separator(line)));
  const auto found = std::ranges::find_if(headings, is_id_heading);
  if (headings.size() == 1 || found == headings.end()) return std::nullopt;
  return found - headings.begin();
}

/// The CSV header, if one of the first lines is one.
const Line* find_header(std::span<const Line> lines) {
  constexpr std::size_t depth = 10;
  for (const Line& line : lines.first(std::min(depth, lines.size()))) {
    if (find_id_column(line.text)) return &line;
  }
  return nullptr;
}

DocumentLayout find_layout(std::span<const Line> lines) {
  const auto opens_document = [](const Line& line, const Line& next) {
    return field_mark(line.text) == 'I' && field_mark(next.text) != '\0';
  };
  if (std::ranges::adjacent_find(lines, opens_document) != lines.end())
    return DocumentLayout::smart;
  if (find_header(lines) != nullptr) return DocumentLayout::csv;
  // Most, and not all: one faulty line must be reported, not renumber every document.
  std::unordered_set<std::string_view> ids;
  for (const Line& line : lines) {
    const std::string_view id = leading_id(line.text);
    if (!id.empty() && id.find(' ') == std::string_view::npos) ids.insert(id);
  }
  return 2 * ids.size() > lines.size() ? DocumentLayout::tsv : DocumentLayout::lines;
}

Documents from_lines(std::span<const Line> lines) {
  std::vector<std::string> ids;
  std::vector<std::string_view> texts;
  for (const Line& line : lines) {
    ids.push_back(std::to_string(line.number));
    texts.push_back(line.text);
  }
  return {Texts(ids), Texts(texts)};
}

/// The ids of a file's documents, checked as they come.
class IdList {
 public:
  explicit IdList(std::string_view source) : source_(source) {}

  void add(std::string_view id, const Line& line) {
    if (id.empty()) fail_at(line, "other documents start with an id, and this one has none");
    if (!seen_.insert(id).second) {
      fail_at(line, fmt::format("an earlier document has the id {} too", excerpt(id)));
    }
    ids_.push_back(id);
  }
  Texts texts() const { return Texts(ids_); }

  [[noreturn]] void fail_at(const Line& line, std::string_view problem) const {
    fail(ErrorCode::bad_data, "{}, line {}: {}. Correct the line, or give another ⟦layout⟧",
         source_, line.number, problem);
  }

 private:
  std::string_view source_;
  std::vector<std::string_view> ids_;
  std::unordered_set<std::string_view> seen_;
};

Documents from_tsv(std::span<const Line> lines, std::string_view source) {
  if (is_id_heading(leading_id(lines.front().text))) lines = lines.subspan(1);
  IdList ids(source);
  std::vector<std::string_view> texts;
  for (const Line& line : lines) {
    ids.add(leading_id(line.text), line);
    texts.push_back(line.text.substr(line.text.find('\t') + 1));
  }
  return {ids.texts(), Texts(texts)};
}

Documents from_csv(std::string_view text, std::span<const Line> lines, std::string_view source) {
  IdList ids(source);
  const Line* const header = find_header(lines);
  const Line& top =
      lines[lines.size() > 1 && lines[0].text.starts_with("sep=") ? 1 : 0];  // Excel's hint.
  if (header != nullptr && header != &top) {
    ids.fail_at(top, fmt::format("text stands above the header, on line {}", header->number));
  }
  const std::size_t id_column = find_id_column(top.text).value_or(0);
  const std::uint64_t first_row = top.number + (header != nullptr ? 1 : 0);
  Records records;
  records.assign(text, csv_separator(top.text), source, 1);
  std::vector<std::string> texts;
  while (const Record* row = records.next()) {
    if (row->width() == 0 || row->line < first_row) continue;
    ids.add((*row)[id_column], {.number = row->line});
    std::string& joined = texts.emplace_back();
    for (std::size_t column = 0; column < row->width(); ++column) {
      if (column != id_column) joined.append((*row)[column]).push_back(' ');
    }
  }
  return {ids.texts(), Texts(texts)};
}

Documents from_smart(std::span<const Line> lines, std::string_view source) {
  // Authors, source, categories, entry date and citations do not tell a document's subject.
  constexpr std::string_view skipped_fields = "ABCNX";
  IdList ids(source);
  std::vector<std::string> texts;
  bool is_skipping = false;
  for (const Line& line : lines) {
    const char mark = field_mark(line.text);
    const std::string_view text = trim(line.text.substr(mark != '\0' ? 2 : 0));
    if (mark != '\0') is_skipping = skipped_fields.find(mark) != std::string_view::npos;
    if (mark == 'I') {
      ids.add(text, line);
      texts.emplace_back();
    } else if (texts.empty()) {
      ids.fail_at(line, "a SMART collection starts with '.I' and an id");
    } else if (!is_skipping && !text.empty()) {
      texts.back().append(texts.back().empty() ? "" : "\n").append(text);
    }
  }
  return {ids.texts(), Texts(texts)};
}

/// The documents in one file's text. `source` is for messages.
Documents split_documents(std::string_view text, std::optional<DocumentLayout> layout,
                          std::string_view source) {
  const std::vector<Line> lines = split_lines(text);
  if (lines.empty()) return {};
  if (!layout) layout = find_layout(lines);
  if (layout == DocumentLayout::lines) return from_lines(lines);
  if (layout == DocumentLayout::csv) return from_csv(text, lines, source);
  return layout == DocumentLayout::tsv ? from_tsv(lines, source) : from_smart(lines, source);
}

void require_room(const Context& context, double text_bytes, double lines = 0) {
  require_memory(context, 3 * text_bytes + 80 * lines, "reading the documents");
}

std::string read_text(const fs::path& path, const std::string& encoding, const Context& context,
                      FunctionRef<void(std::size_t, Progress)> on_piece) {
  TextSource source(path, encoding, context);
  std::string text;
  for (std::string_view piece; !(piece = source.peek(1 << 20)).empty();
       source.advance(piece.size())) {
    on_piece(piece.size(), source.progress());
    text += piece;
  }
  return text;
}

/// Paths within the folder, in order. Hidden files and our own, such as an index, are no documents.
std::vector<std::string> files_below(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); entry != fs::end(entry);
       entry.increment(error)) {
    std::error_code unreadable;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(unreadable) && !is_container(entry->path())) {
      names.push_back(entry->path().lexically_relative(folder).generic_string());
    }
  }
  if (error) fail(ErrorCode::io, "cannot list {}: {}", folder.string(), error.message());
  std::ranges::sort(names);
  return names;
}

Documents read_folder(const fs::path& folder, const DocumentOptions& options,
                      const Context& context) {
  if (options.layout) {
    fail(ErrorCode::invalid_argument, "{} is a folder, and only a file has a layout",
         folder.string());
  }
  const std::vector<std::string> names = files_below(folder);
  std::vector<std::string> texts(names.size());
  std::atomic<std::uint64_t> total = 0;
  const auto on_piece = [&](std::size_t bytes, Progress /*in_file*/) {
    require_room(context, total += bytes);
  };
  const auto read = [&](std::size_t i) {
    texts[i] = read_text(folder / names[i], options.encoding, context, on_piece);
  };
  parallel_each(context, names.size(), 16, read, "reading");
  Documents documents{Texts(names), Texts(texts)};
  for (const std::string& name : names) documents.readers.restrict_to(Readers::of(folder / name));
  return documents;
}

Documents read_file(const fs::path& path, const DocumentOptions& options, const Context& context) {
  std::uint64_t total = 0;
  const std::string text =
      read_text(path, options.encoding, context, [&](std::size_t bytes, Progress progress) {
        require_room(context, total += bytes);
        checkpoint(context, progress);
      });
  require_room(context, total, count_line_ends(text));
  return split_documents(text, options.layout, Location(path).name());
}

}  // namespace

Documents read_documents(const fs::path& path, const DocumentOptions& options,
                         const Context& context) {
  std::error_code unreadable;
  Documents documents = fs::is_directory(path, unreadable) ? read_folder(path, options, context)
                                                           : read_file(path, options, context);
  if (documents.ids.empty()) fail(ErrorCode::bad_data, "{} is empty", Location(path).name());
  documents.readers.restrict_to(Readers::of(path));
  return documents;
}

}  // namespace sparserec
