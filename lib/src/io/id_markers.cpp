#include "io/id_markers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "base/strings.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

struct MarkerWords {
  std::string_view words;  ///< Between bars.
  Offset least_events;
  double least_lead;  ///< Over the most active of the other ids.
};

/// The likelier a word is as a real id, the more it must stand out.
constexpr std::array<MarkerWords, 3> marker_words{{
    {"null|(null)|<null>|nan|NaN|\\n|n/a|#n/a|<na>|undefined|(not "
     "set)|00000000-0000-0000-0000-000000000000",
     3, 0},
    {"na|none|nil|guest|anonymous|anon|unknown|missing|-|?|-1|-1.0|-999|-9999", 10, 1},
    {"0|0.0", 20, 5},
}};

constexpr Offset smallest_log = 50;

std::set<Index> find_in_any_case(const Ids& ids, std::string_view words) {
  std::set<Index> found;
  for (const std::string_view word : split_at(words, '|')) {
    std::string spelling(word);
    for (std::size_t capitals = 0;; ++capitals) {
      if (const std::optional<Index> index = ids.find(spelling)) found.insert(*index);
      if (capitals == word.size()) break;
      spelling[capitals] = static_cast<char>(std::toupper(spelling[capitals]));
    }
  }
  return found;
}

void doubt_markers(Role role, const Ids& ids, FunctionRef<std::vector<Offset>()> count_events,
                   const MissingMarks& missing, Log& log) {
  std::vector<std::pair<Index, const MarkerWords*>> suspects;
  for (const MarkerWords& kind : marker_words) {
    // Items are often numbered from the most popular down.
    if (role == Role::item && kind.least_lead > 1) continue;
    for (const Index index : find_in_any_case(ids, kind.words)) suspects.emplace_back(index, &kind);
  }
  if (suspects.empty()) return;
  const std::vector<Offset> counts = count_events();
  std::vector<Offset> of_others = counts;
  for (const auto& [index, kind] : suspects) of_others[index] = 0;
  const Offset most = std::ranges::max(of_others);
  const Offset all = log.events.entries.entries();
  for (const auto& [index, kind] : suspects) {
    const std::string id(ids[index]);
    // A busy id of 0 may be the first of many, unless it has a good share of all.
    const bool stands_out = counts[index] >= kind->least_events &&
                            counts[index] > kind->least_lead * most &&
                            (kind->least_lead <= 1 || 20 * counts[index] >= all);
    if (!stands_out || missing.affirms(id)) continue;
    log.provenance.doubts.emplace_back(
        fmt::format("the {0} {1} has {2} of the {3} rows, and may stand for no {0}. Give "
                    "⟦missing={4}⟧ to leave "
                    "those rows out, or ⟦missing={5}⟧ if it is a real id",
                    name_of(role), excerpt(id), counts[index], all,
                    as_typed(parse_number(id) ? fmt::format("{}={}", name_of(role), id) : id),
                    as_typed("not:" + id)));
  }
}

}  // namespace

void doubt_id_markers(Log& log, const MissingMarks& missing, const Context& context) {
  const SparseView events = log.events.entries;
  if (events.entries() < smallest_log) return;
  const auto by_user = [&] {
    return mapped(consecutive(events.rows),
                  [&](Index user) -> Offset { return events.row_size(user); });
  };
  const auto by_item = [&] {
    const std::vector<Index> counts =
        count_by_column(events, context, [](Offset /*at*/) { return true; });
    return std::vector<Offset>(counts.begin(), counts.end());
  };
  doubt_markers(Role::user, log.users, by_user, missing, log);
  doubt_markers(Role::item, log.items, by_item, missing, log);
}

}  // namespace sparserec
