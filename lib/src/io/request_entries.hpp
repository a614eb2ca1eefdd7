// What a history or a list of items comes to, whether it is typed in lines or held in a table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data/id_table.hpp"
#include "io/tables/item_header.hpp"
#include "io/tables/row_rules.hpp"
#include "io/titles.hpp"
#include "recommend/fitted_model.hpp"
#include "sparserec/requests.hpp"

namespace sparserec {

class RequestEntries {
 public:
  enum class Kind {
    history,    ///< Of one user.
    histories,  ///< Of any number.
    list,       ///< Of items, perhaps for each user.
  };

  RequestEntries(const FittedModel& model, Kind kind, std::string source, const Context& context);

  bool is_list() const { return kind_ == Kind::list; }
  bool is_empty() const { return history_.empty(); }
  bool is_id(std::string_view name) const;
  ItemNames& names() { return names_; }
  /// A column of ids stands for the model's ids, and no title is looked for.
  void take_only_ids() { takes_titles_ = false; }

  /// An item by its id or title, from this line.
  void add(const Record& line, std::string_view name, std::optional<float> rating = {});
  /// Forgets the lines before it, which were titles.
  void start_table(const ItemHeader& header);
  void add_row(const ItemHeader& header, const Record& row);
  /// Throws, naming the line, if the id only misspells a known one.
  void check_spelling(const Record& line, std::string_view item) const;

  // One of these ends the reading, as the kind says.
  HistoriesFile histories() &&;
  ItemsFile items() &&;

 private:
  void add_event(const ItemHeader& header, const Record& row, std::string_view name);
  void add_listed(const Record& row, std::string_view name, std::string_view user);
  Index number_of_user(const Record& row, std::size_t field);
  void watch_for_users(const Record& row, std::size_t item_field);
  [[noreturn]] void refuse_users(std::size_t field) const;
  void refuse_titles_taken_for_ids();
  void read_times();
  void drop_times(const std::string& cause);
  void report(Offset rows, std::string_view what) const;

  const FittedModel& model_;
  Kind kind_;
  std::string source_;
  const Context& context_;
  ItemNames names_;
  EventWeights event_weights_;
  bool takes_titles_ = true;
  bool has_user_column_ = false;

  History history_;
  std::vector<std::string> unknown_;
  std::vector<std::pair<std::uint64_t, Index>> lines_of_ids_;
  bool has_titles_ = false;

  IdTable user_numbers_;
  std::vector<UserEvents> users_;                             // By those numbers.
  std::vector<Index> owners_;                                 // For each entry of the history,
  std::vector<std::pair<std::uint64_t, std::string>> times_;  // and its line and time.
  Offset returns_ = 0;
  Offset other_events_ = 0;
  IdTable first_cells_;  // Of a table that names no user: up to two.
  bool has_several_first_cells_ = false;

  ItemsByUser by_user_;
  std::size_t rows_ = 0;
  bool starts_with_users_ = true;
  bool starts_with_row_numbers_ = true;
};

/// From lines, or a table of separated text.
RequestEntries read_item_file(const std::filesystem::path& path, const Model& model,
                              RequestEntries::Kind kind, const std::string& encoding,
                              const ColumnRoles& roles, const Context& context);

}  // namespace sparserec
