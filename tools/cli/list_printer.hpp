#pragma once

#include <optional>
#include <string_view>

#include "output.hpp"
#include "sparserec/model.hpp"

namespace sparserec::cli {

/// Streams lists of recommendations, with titles where the model has them.
class ListPrinter {
 public:
  struct Options {
    Format format = Format::table;
    bool has_many_users = false;
    bool explains = false;
  };

  ListPrinter(const Model& model, const Options& options) : model_(model), options_(options) {}

  /// A history has no user.
  void add(std::optional<std::string_view> user, const Recommendations& list);
  void finish() { rows().finish(); }

 private:
  bool has_titles() const { return !model_.titles().empty(); }
  bool has_user() const { return options_.has_many_users || options_.format != Format::table; }
  RowPrinter& rows();
  Value as_json(const Reasons& reasons) const;
  void add_csv_reasons(const List& row, const Recommendation& pick);
  void add_table_reasons(List row, const Recommendation& pick);

  const Model& model_;
  Options options_;
  std::optional<RowPrinter> rows_;  // Made late, so that a refusal comes before any output.
};

}  // namespace sparserec::cli
