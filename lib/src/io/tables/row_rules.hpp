// The rules that keep, drop or weight a row, and the counts of what they did.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/column_names.hpp"
#include "sparserec/read.hpp"

namespace sparserec {

inline constexpr std::size_t max_event_types = 1000;

/// ReadOptions::missing. A number matches however it is spelt.
class MissingMarks {
 public:
  explicit MissingMarks(const std::optional<std::string>& marks);

  bool is_empty() const { return marks_.empty(); }
  /// Of a value.
  bool matches(std::string_view text) const { return !is_empty() && matches_text(text); }
  bool matches(float value) const;
  /// A number from 0 up is as likely an id as any other, so it stands for none only if it names
  /// the role, or if the table has no values that it could mean.
  bool is_no_id(Role role, std::string_view id, bool has_values = true) const;
  /// Whether "time=invalid" leaves out the rows whose time cannot be read.
  bool covers_bad_times() const { return covers_bad_times_; }
  /// Whether "not:" says that it is a real id.
  bool affirms(std::string_view id) const;

 private:
  struct Mark {
    std::string text;
    std::optional<float> value;
    std::optional<double> number;
    std::optional<Role> role;
  };

  bool matches_text(std::string_view text) const;

  std::vector<Mark> marks_;
  std::vector<std::string> real_ids_;
  bool covers_bad_times_ = false;
};

/// ReadOptions::events. Types match in any case.
class EventWeights {
 public:
  explicit EventWeights(std::string_view text);

  /// 0 for a type that is left out. With no list at all, every type has 1.
  float of(std::string_view type) const;
  bool names(std::string_view type) const;
  /// Whether every weight is 0 or 1.
  bool only_filters() const;
  const std::map<std::string, float>& named() const { return weights_; }

 private:
  std::map<std::string, float> weights_;  // By the type in lower case.
  float of_others_ = 0;
};

struct RowCounts {
  Offset guests = 0;
  Offset without_item = 0;
  Offset missing = 0;
  Offset in_1970 = 0;  ///< Numbers that were taken as seconds, and are too small for that.
  std::map<std::string, Offset, std::less<>> by_event;

  RowCounts& operator+=(const RowCounts& more);
};

/// Adds a note for each rule that did something, and a doubt if the types of event need a rule.
void report(const RowCounts& counts, const ReadOptions& options, Provenance& provenance);

}  // namespace sparserec
