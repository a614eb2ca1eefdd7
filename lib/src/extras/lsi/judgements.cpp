#include <algorithm>

#include "base/fail.hpp"
#include "extras/lsi/column_names.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/text_table.hpp"
#include "sparserec/lsi.hpp"

namespace sparserec {
namespace {

struct JudgementColumns {
  std::size_t query = 0;
  std::size_t document = 1;
  std::optional<std::size_t> relevance;
};

std::optional<std::size_t> find_column(const Record& header, std::span<const char* const> names) {
  for (std::size_t field = 0; field < header.width(); ++field) {
    if (names_column(header[field], names)) return field;
  }
  return std::nullopt;
}

std::optional<JudgementColumns> columns_by_name(const Record& header) {
  const std::optional<std::size_t> query = find_column(header, query_columns);
  const std::optional<std::size_t> document = find_column(header, document_columns);
  if (!query || !document) return std::nullopt;
  const std::optional<std::size_t> relevance = find_column(header, relevance_columns);
  if (!relevance && header.width() > 2) header.fail("no column is called 'relevance'. Name it so");
  return JudgementColumns{*query, *document, relevance};
}

JudgementColumns columns_by_place(Sample sample) {
  const std::size_t width = common_width(sample).width;
  const auto is_filler = [&](std::size_t field) {
    return std::ranges::all_of(sample, [&](const Record& row) {
      return row[field] == "Q0" || parse_value(row[field]) == 0;
    });
  };
  if (width < 2 || width > 4) {
    sample.front().fail(
        "a judgement is a query, 0, a document and its relevance, as in '7 0 184 1'");
  }
  if (width == 2 || (width == 4 && is_filler(2) && is_filler(3))) return {0, 1};  // As in SMART.
  if (width == 4) return {0, 2, 3};
  return is_filler(1) ? JudgementColumns{0, 2} : JudgementColumns{0, 1, 2};
}

bool is_relevant(const Record& row, std::size_t field) {
  const std::optional<float> grade = parse_value(row[field]);
  if (!grade)
    row.fail(field, fmt::format("the relevance must be a number, such as 0 or 1; got {}",
                                excerpt(row[field])));
  return *grade > 0;
}

}  // namespace

std::vector<Judgement> read_judgements(const std::filesystem::path& path,
                                       const std::string& encoding, const Context& context) {
  TextTable table(path, {.encoding = encoding}, context);
  table.skip_comments('#');
  if (table.sample().empty()) fail(ErrorCode::bad_data, "{} is empty", table.name());
  const std::size_t width = common_width(table.sample()).width;
  const std::optional<JudgementColumns> named = columns_by_name(table.sample().front());
  const JudgementColumns columns = named ? *named : columns_by_place(table.sample());
  if (named) table.drop_rows(1);

  std::vector<Judgement> judgements;
  table.for_each([&](const Record& row) {
    if (!named && row.width() != width) {
      row.fail(fmt::format("most judgements have {} fields, and this has {}", width, row.width()));
    }
    judgements.push_back({std::string(row.id(columns.query, "query")),
                          std::string(row.id(columns.document, "document")),
                          !columns.relevance || is_relevant(row, *columns.relevance)});
  });
  return judgements;
}

}  // namespace sparserec
