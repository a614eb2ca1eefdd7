#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recommend/fitted_model.hpp"
#include "sparserec/model.hpp"

namespace sparserec {

/// Whom a request is about, turned from ids into a query.
class Subject {
 public:
  Subject(const FittedModel& model, std::optional<Index> user);
  Subject(const FittedModel& model, std::string_view user)
      : Subject(model, model.users().find(user)) {}
  Subject(const FittedModel& model, const History& history);
  Subject(Subject&&) = default;

  const Query& query() const { return query_; }
  bool is_unknown_user() const { return is_unknown_user_; }
  const std::vector<std::string>& unknown_items() const { return unknown_items_; }

 private:
  std::vector<Index> items_;
  std::vector<float> values_;
  QueryStorage storage_;
  Query query_;
  bool is_unknown_user_ = false;
  std::vector<std::string> unknown_items_;
};

/// What a history's entry would be in the training data. Throws if it could not be there.
float history_value(const Interaction& entry, const Catalogue& catalogue);

}  // namespace sparserec
