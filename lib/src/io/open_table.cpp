#include "io/open_table.hpp"

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "io/arrow/arrow_table.hpp"
#include "io/arrow/parquet.hpp"
#include "io/tables/json_table.hpp"

namespace sparserec {
namespace {

std::unique_ptr<Table> open_file_as_table(const Location& file, const TableOptions& options,
                                          const Context& context) {
  // Only plain text can be empty: the others have at least a header.
  const std::string name = ascii_lower(file.path.filename().string());
  if (std::error_code unknown; (name.ends_with(".parquet") || name != file.plain_name()) &&
                               file_size(file.path, unknown) == 0)
    fail(ErrorCode::bad_data, "{} has no bytes. It may be cut short", file.name());
  if (!file.member && is_parquet(file.path)) return parquet_table(file.path, context);
  auto text = std::make_unique<TextTable>(file, options, context);
  if (text->separator() == Separator::json) return json_table(std::move(text), options);
  return text;
}

}  // namespace

std::unique_ptr<Table> open_table(const TableSource& source, const TableOptions& options,
                                  const FindHeader& find_header, const Context& context) {
  if (source.stream != nullptr)
    return arrow_table(*source.stream, {source.name, "of Arrow"}, context);
  if (source.parts.size() == 1 && source.parts.front().partitions.empty())
    return open_file_as_table(source.parts.front(), options, context);
  return std::make_unique<JoinedTable>(source, options, open_file_as_table, find_header, context);
}

}  // namespace sparserec
