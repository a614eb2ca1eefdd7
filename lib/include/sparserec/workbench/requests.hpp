// From what a user asks for to the library's requests. Notices go to Context::notice.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sparserec/requests.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

/// Tells of the first few lines that name no known item, and of their number.
void report_unknown_items(std::span<const std::string> lines, const Context& context);

/// Gives each of `users` their own of the `recent` events. Those of other users are left out, with
/// a notice, unless `takes_others`. Events with no user's name need `users` to be only one.
void add_recent_events(std::vector<UserEvents>& users, std::vector<UserEvents> recent,
                       bool takes_others, const Model& model, const Context& context);

/// Makes them new users, whose events are their whole history.
std::vector<UserEvents> as_new_users(std::vector<UserEvents> users, const Model& model,
                                     const Context& context);

/// Throws ErrorCode::unsupported if the model could not explain the list.
void require_reasons(const Recommendations& list);

/// Ratings, or from a model that only ranks the scores of its lists. It tells of that, and of
/// fallbacks.
std::vector<Prediction> predict_or_score(const Model& model, std::span<const Pair> pairs,
                                         const Context& context);

/// Gathers why lists are short or hold popular items, to say each cause once.
class ListNotices {
 public:
  void add(const Recommendations& list);
  void give(const Context& context) const;

 private:
  std::size_t lists_ = 0;
  std::map<Message, std::size_t> counts_;
};

}  // namespace sparserec::workbench
#pragma GCC visibility pop
