#include <algorithm>

#include "base/fail.hpp"
#include "io/tables/text_table.hpp"
#include "sparserec/evaluate.hpp"

namespace sparserec {
namespace {

/// "(user,item)", which the table's separator may have cut in two. "(anonymous)" is an id.
bool starts_with_pair(const Record& row) {
  const std::string_view first = row[0];
  return first.starts_with('(') &&
         (first.find(',') != std::string_view::npos || first.find(')') == std::string_view::npos);
}

/// The pair's comma may have been taken for the separator, so each field is cut again.
CandidateList read_pair_and_negatives(const Record& row) {
  std::vector<std::string> ids;
  std::size_t in_pair = 0;
  for (std::string_view rest : row.fields) {
    while (!rest.empty()) {
      const std::size_t end = std::min(rest.find_first_of("(), \t"), rest.size());
      if (end > 0) ids.emplace_back(rest.substr(0, end));
      if (rest.substr(end).starts_with(')')) in_pair = ids.size();
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  if (in_pair != 2) row.fail(0, "a line that starts with a bracket must start with (user,item)");
  return {ids.front(), {ids.begin() + 1, ids.end()}};
}

CandidateList read_user_and_items(const Record& row) {
  CandidateList list{std::string(row.id(0, "user"))};
  for (std::size_t field = 1; field < row.width(); ++field) {
    list.items.emplace_back(row.id(field, "item"));
  }
  return list;
}

}  // namespace

std::vector<CandidateList> read_candidates(const std::filesystem::path& path,
                                           const std::string& encoding, const Context& context) {
  TextTable table(path, {.encoding = encoding}, context);
  std::vector<CandidateList> lists;
  table.for_each([&](const Record& row) {
    lists.push_back(starts_with_pair(row) ? read_pair_and_negatives(row)
                                          : read_user_and_items(row));
  });
  if (std::ranges::all_of(lists, [](const CandidateList& list) { return list.items.empty(); })) {
    fail(ErrorCode::bad_data, "{} holds no candidates; give a line for each user, with their items",
         table.name());
  }
  return lists;
}

}  // namespace sparserec
