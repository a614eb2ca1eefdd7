#include "io/tables/row_rules.hpp"

#include <algorithm>
#include <functional>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "io/tables/fields.hpp"
#include "sparserec/parameter.hpp"

namespace sparserec {
namespace {

using TypeCounts = std::vector<std::pair<std::string, Offset>>;

/// "view" is "VIEW", and the code 4 is 4.0.
std::string event_key(std::string_view type) {
  const std::optional<double> code = parse_number(type);
  return code ? fmt::format("{}", *code) : ascii_lower(trim(type));
}

/// "click 244, impression 156", the commonest first.
std::string list_types(TypeCounts types, FunctionRef<std::string(const std::string&)> remark) {
  constexpr std::size_t most_types = 20;
  std::ranges::stable_sort(types, std::greater{}, &TypeCounts::value_type::second);
  std::vector<std::string> terms;
  for (const auto& [type, count] : std::span(types).first(std::min(types.size(), most_types))) {
    terms.push_back(fmt::format("{} {}{}", excerpt(type), count, remark(type)));
  }
  return join(terms, ", ") + (types.size() > most_types ? " and more" : "");
}

constexpr auto no_remark = [](const std::string& /*type*/) { return std::string(); };

bool speaks_of(const std::string& type, std::initializer_list<std::string_view> words) {
  const std::string plain = ascii_lower(type);
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return plain.find(word) != npos; });
}

/// Its example keeps the commonest type that sounds like a sign of interest.
Message doubt_event_types(const TypeCounts& types) {
  const auto is_positive = [](const TypeCounts::value_type& each) {
    const bool is_other = each.first.empty() || event_key(each.first) == "no" ||
                          speaks_of(each.first, {"impression", "shown", "skip", "remove", "return",
                                                 "refund", "dislike", "cancel", "false", ",", "="});
    return std::pair(!is_other, each.second);
  };
  const auto is_return = [](const auto& each) {
    return speaks_of(each.first, {"return", "refund"});
  };
  const auto returns = std::ranges::find_if(types, is_return);
  return fmt::format(
      "the rows have several types of event: {}. Give the types to keep, with their weights, as in "
      "⟦events={}⟧; {}",
      list_types(types, no_remark), as_typed(std::ranges::max(types, {}, is_positive).first + "=1"),
      returns == types.end()
          ? "or ⟦events=all⟧ if each is a sign of interest"
          : fmt::format("a weight of -1 takes {} off the purchases", excerpt(returns->first)));
}

void report_events(const TypeCounts& types, const EventWeights& weights, Provenance& provenance) {
  TypeCounts kept;
  TypeCounts dropped;
  std::vector<std::string> unnamed;
  for (const auto& each : types) {
    (weights.of(each.first) != 0 ? kept : dropped).push_back(each);
    if (!weights.names(each.first)) unnamed.push_back(ascii_lower(each.first));
  }
  const auto weight = [&](const std::string& type) {
    return weights.of(type) == 1 ? "" : fmt::format(" (weight {})", weights.of(type));
  };
  if (!kept.empty()) provenance.notes.emplace_back("events kept: " + list_types(kept, weight));
  if (!dropped.empty())
    provenance.notes.emplace_back("events left out: " + list_types(dropped, no_remark));
  for (const auto& named : weights.named()) {
    const auto is_it = [&](const auto& each) { return event_key(each.first) == named.first; };
    if (std::ranges::any_of(types, is_it)) continue;
    // Today's log may have no refund, but a type that is nearly there is a slip.
    const std::string near = is_number(named.first) ? "" : did_you_mean(named.first, unnamed);
    (near.empty() ? provenance.notes : provenance.doubts)
        .emplace_back(fmt::format("⟦events⟧ names {}, which no row has{}{}", excerpt(named.first),
                                  near.empty() ? "" : ".", near));
  }
}

}  // namespace

MissingMarks::MissingMarks(const std::optional<std::string>& marks) {
  if (!marks) return;
  for (std::string_view text :
       *marks == "|" ? std::vector<std::string_view>{"|"} : split_at(*marks, '|')) {
    if (text == "time=invalid") {
      covers_bad_times_ = true;
      continue;
    }
    if (text.starts_with("not:")) {
      real_ids_.emplace_back(text.substr(4));
      continue;
    }
    std::optional<Role> role;
    if (text.starts_with("user=") || text.starts_with("item=")) {
      role = text[0] == 'u' ? Role::user : Role::item;
      text.remove_prefix(5);
    }
    marks_.push_back({std::string(text), parse_value(text), parse_number(text), role});
  }
}

bool MissingMarks::matches_text(std::string_view text) const {
  return std::ranges::any_of(marks_, [&](const Mark& mark) {
    return !mark.role && (text == mark.text || (mark.value && parse_value(text) == mark.value));
  });
}

bool MissingMarks::matches(float value) const {
  return std::ranges::any_of(marks_,
                             [&](const Mark& mark) { return !mark.role && mark.value == value; });
}

bool MissingMarks::is_no_id(Role role, std::string_view id, bool has_values) const {
  const auto is_match = [&](const Mark& mark) {
    if (mark.role ? mark.role != role : has_values && mark.value >= 0) return false;
    return id == mark.text ||
           (mark.number && id.starts_with(mark.text[0]) && parse_number(id) == mark.number);
  };
  return std::ranges::any_of(marks_, is_match) && !affirms(id);
}

bool MissingMarks::affirms(std::string_view id) const {
  return std::ranges::find(real_ids_, id) != real_ids_.end();
}

EventWeights::EventWeights(std::string_view text) : of_others_(text.empty() ? 1 : 0) {
  if (text.empty()) return;
  for (const std::string_view term : split_at(text, ',')) {
    const std::size_t equals = term.rfind('=');
    const std::string type = event_key(term.substr(0, equals));
    const std::optional<float> weight =
        equals == npos ? 1 : parse_value(trim(term.substr(equals + 1)));
    if (!weight || term.empty() || weights_.contains(type)) {
      fail(
          ErrorCode::invalid_argument,
          "⟦events⟧ must be all, or types with their weights, each once, as in view=1,purchase=10; "
          "got '{}'",
          text);
    }
    (type == "all" ? of_others_ : weights_[type]) = *weight;
  }
}

float EventWeights::of(std::string_view type) const {
  const auto found = weights_.find(event_key(type));
  return found == weights_.end() ? of_others_ : found->second;
}

bool EventWeights::names(std::string_view type) const { return weights_.contains(event_key(type)); }

bool EventWeights::only_filters() const {
  const auto filters = [](float weight) { return weight == 0 || weight == 1; };
  return filters(of_others_) &&
         std::ranges::all_of(weights_, [&](const auto& each) { return filters(each.second); });
}

RowCounts& RowCounts::operator+=(const RowCounts& more) {
  guests += more.guests;
  without_item += more.without_item;
  missing += more.missing;
  in_1970 += more.in_1970;
  for (const auto& [type, count] : more.by_event) by_event[type] += count;
  return *this;
}

void report(const RowCounts& counts, const ReadOptions& options, Provenance& provenance) {
  const auto note = [&](Offset count, std::string_view what, std::string_view advice = {}) {
    if (count > 0) provenance.notes.emplace_back(fmt::format("{}: {}{}", what, count, advice));
  };
  note(counts.guests, "rows with no user (guests) left out");
  note(counts.without_item, "rows with no item left out");
  note(counts.missing, "rows left out by ⟦missing⟧");
  note(counts.in_1970, "times that fall in 1970 as seconds",
       ". Their order holds. If they are in another unit or format, give ⟦time_format⟧");
  const TypeCounts types(counts.by_event.begin(), counts.by_event.end());
  const auto differs = [&](const auto& each) {
    return event_key(each.first) != event_key(types[0].first);
  };
  if (!options.events.empty() && !types.empty()) {
    report_events(types, EventWeights(options.events), provenance);
  } else if (std::ranges::any_of(types, differs)) {
    provenance.doubts.push_back(doubt_event_types(types));
  }
}

}  // namespace sparserec
