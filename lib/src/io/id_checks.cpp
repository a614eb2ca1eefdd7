#include "io/id_checks.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "data/activity.hpp"
#include "data/lookalikes.hpp"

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

using Markers = std::map<std::string, const MarkerWords*>;

/// In lower case, in capitals, and between.
Markers marker_spellings(Role role) {
  Markers markers;
  for (const MarkerWords& kind : marker_words) {
    if (role == Role::item && kind.least_lead > 1) continue;  // Item 0 is often the most popular.
    for (const std::string_view word : split_at(kind.words, '|')) {
      std::string spelling(word);
      markers[spelling] = &kind;
      for (char& letter : spelling) {
        letter = static_cast<char>(std::toupper(letter));
        markers[spelling] = &kind;
      }
    }
  }
  return markers;
}

/// Returns whether any id of the role comes twice.
bool doubt_markers(Role role, const MissingMarks& missing, Log& log, const Context& context) {
  const Markers markers = marker_spellings(role);
  const std::vector<std::string> ids = mapped(markers, &Markers::value_type::first);
  const IdActivity activity =
      (role == Role::user ? user_activity : item_activity)(log, ids, context);
  for (std::size_t i = 0; i < ids.size() && activity.events >= smallest_log; ++i) {
    const std::string& id = ids[i];
    const MarkerWords& kind = *markers.at(id);
    const Offset count = activity.of_named[i];
    // A busy id of 0 may be the first of many, unless it has a good share of all.
    const bool stands_out = count >= kind.least_events &&
                            count > kind.least_lead * activity.most_of_others &&
                            (kind.least_lead <= 1 || 20 * count >= activity.events);
    if (!stands_out || missing.affirms(id)) continue;
    log.provenance.doubts.emplace_back(
        fmt::format("the {0} {1} has {2} of the {3} rows, and may stand for no {0}. Give "
                    "⟦missing={4}⟧ to leave "
                    "those rows out, or ⟦missing={5}⟧ if it is a real id",
                    name_of(role), excerpt(id), count, activity.events,
                    as_typed(parse_number(id) ? fmt::format("{}={}", name_of(role), id) : id),
                    as_typed("not:" + id)));
  }
  return activity.ids < activity.events;
}

void check_spelling(Role role, const Ids& ids, bool has_several_files, Provenance& provenance,
                    const Context& context) {
  if (const std::optional<std::string> twin = find_float_twin(ids, context)) {
    const std::string both = fmt::format("{} has both the {} '{}' and '{}.0'", provenance.source,
                                         name_of(role), *twin, *twin);
    if (has_several_files)
      fail(ErrorCode::bad_data,
           "{}. Ids are text, so save all the files with their ids written alike", both);
    provenance.notes.emplace_back(both + ". Ids are text, so they are two");
  }
  if (const std::optional<std::string> rounded = find_rounded(ids)) {
    provenance.notes.emplace_back(
        fmt::format("the {} '{}' looks rounded by a spreadsheet, which makes several ids one. Save "
                    "that column as text",
                    name_of(role), *rounded));
  }
}

}  // namespace

void check_ids(Reading& reading, bool has_several_files, const ReadOptions& options,
               const Context& context) {
  Log& log = reading.log;
  if (!has_named_ids(reading.parsed.layout)) return;
  check_spelling(Role::user, log.users, has_several_files, log.provenance, context);
  check_spelling(Role::item, log.items, has_several_files, log.provenance, context);
  const MissingMarks missing(options.missing);
  const bool users_repeat = doubt_markers(Role::user, missing, log, context);
  const bool items_repeat = doubt_markers(Role::item, missing, log, context);
  for (const auto& [doubt, if_unique] : reading.parsed.contradictions) {
    if (if_unique && (if_unique == Role::user ? users_repeat : items_repeat)) continue;
    log.provenance.doubts = {doubt};  // It may be the cause of any other.
    break;
  }
  log.provenance.are_rows_in_doubt = !log.provenance.doubts.empty();
}

}  // namespace sparserec
