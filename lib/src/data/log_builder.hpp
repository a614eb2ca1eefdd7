#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data/id_table.hpp"
#include "data/log.hpp"

namespace sparserec {

/// Interactions as a parser finds them. The ids point into its text.
struct alignas(64) RawEntries {
  std::vector<std::string_view> users;
  std::vector<std::string_view> items;
  std::vector<float> values;
  std::vector<Time> times;  ///< One for each entry, or none.
  std::size_t part = 0;     ///< The file that they come from, among those of one input.

  void add(std::string_view user, std::string_view item, float value) {
    users.push_back(user);
    items.push_back(item);
    values.push_back(value);
  }
  /// An id that lasts as long as the entries do.
  std::string_view keep(std::string id) { return spelt_.emplace_back(std::move(id)); }
  std::string_view spell(std::integral auto id) { return keep(std::to_string(id)); }
  void clear();

 private:
  std::deque<std::string> spelt_;
};

/// Groups events by user, in the order that they came. It holds 16 bytes for each, and 20 while it
/// finishes.
class LogBuilder {
 public:
  explicit LogBuilder(const Context& context) : context_(context) {}

  /// From now on, progress is that of another input.
  void begin_input() {
    earlier_inputs_ = size_;
    ++inputs_;
  }
  /// Appends the batches, which end up in order of part. Their text is not needed afterwards. How
  /// far the input has got tells how much room to set aside.
  void add(std::span<const RawEntries> batches, const Progress& progress);
  /// An id that stays even if it has no entries.
  void add_user(std::string_view id) { user_ids_.insert(id); }
  void add_item(std::string_view id) { item_ids_.insert(id); }
  Offset size() const { return size_; }

  /// Times are kept only if every entry has one.
  Log finish(Feedback feedback) &&;

 private:
  /// Neighbouring entries from one part.
  struct Run {
    std::pair<std::size_t, std::size_t> part;  ///< The input, and the part within it.
    Offset begin = 0;
    Offset size = 0;
  };

  void require_room() const;
  void put_parts_in_order();

  const Context& context_;
  IdTable user_ids_;
  IdTable item_ids_;
  Offset size_ = 0;
  Offset earlier_inputs_ = 0;
  Offset largest_batch_ = 0;
  std::size_t inputs_ = 0;
  std::vector<Run> runs_;
  bool has_times_ = true;
  // Until the end, these may be longer than size_.
  std::vector<Index> users_;
  std::vector<Index> items_;
  std::vector<float> values_;
  std::vector<Time> times_;
};

}  // namespace sparserec
