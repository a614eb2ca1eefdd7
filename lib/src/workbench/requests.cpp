#include "sparserec/workbench/requests.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/fail.hpp"
#include "sparserec/workbench/describe.hpp"

namespace sparserec::workbench {
namespace {

std::size_t count_known(std::span<const UserEvents> users, const Model& model) {
  return std::ranges::count_if(
      users, [&](const UserEvents& one) { return model.users().find(one.user).has_value(); });
}

}  // namespace

void report_unknown_items(std::span<const std::string> lines, const Context& context) {
  constexpr std::size_t most_shown = 10;
  for (const std::string& line : lines.first(std::min(lines.size(), most_shown)))
    context.notify(line);
  if (!lines.empty()) context.notify(fmt::format("unknown items passed over: {}", lines.size()));
}

void add_recent_events(std::vector<UserEvents>& users, std::vector<UserEvents> recent,
                       bool takes_others, const Model& model, const Context& context) {
  if (recent.size() == 1 && recent.front().user.empty()) {
    if (recent.front().events.empty()) return;
    if (users.size() != 1) {
      fail(ErrorCode::bad_data,
           "⟦history⟧ does not say whose events it has. Give a table with a column 'user'");
    }
    recent.front().user = users.front().user;
  } else {
    for (const UserEvents& one : recent) check_user_spelling(model, one.user);
  }
  std::unordered_multimap<std::string, std::size_t> places;
  for (const UserEvents& one : users) places.emplace(one.user, places.size());
  std::size_t others = 0;
  for (UserEvents& one : recent) {
    const auto [first, last] = places.equal_range(one.user);
    for (auto place = first; place != last; ++place) users[place->second].events = one.events;
    if (first != last) continue;
    if (takes_others) {
      users.push_back(std::move(one));
    } else {
      ++others;
    }
  }
  if (others > 0)
    context.notify(fmt::format("users in ⟦history⟧ who were not asked for: {}", others));
  if (const std::size_t unknown = users.size() - count_known(users, model); unknown > 0)
    context.notify(fmt::format("users of whom the model has stored nothing: {}", unknown));
}

std::vector<UserEvents> as_new_users(std::vector<UserEvents> users, const Model& model,
                                     const Context& context) {
  for (UserEvents& one : users) one.is_new_user = true;
  if (const std::size_t known = count_known(users, model); known > 0 && users.size() > 1) {
    context.notify(
        fmt::format("users in ⟦history⟧ who count as new, though the model knows them: {}. To add "
                    "their rows to what it has stored, name them in ⟦users⟧ too",
                    known));
  }
  return users;
}

void require_reasons(const Recommendations& list) {
  if (list.empty() || list[0].fallback || list[0].reasons) return;
  fail(ErrorCode::unsupported,
       "this model cannot explain this list: its scores are not a sum over the history. Leave out "
       "⟦explain⟧, or train a model such as ease, item-knn or pure-svd");
}

std::vector<Prediction> predict_or_score(const Model& model, std::span<const Pair> pairs,
                                         const Context& context) {
  if (!model.predicts_ratings())
    context.notify("this model only ranks: these are the scores of its lists, not ratings");
  std::vector<Prediction> predictions =
      model.predicts_ratings() ? model.predict(pairs, context) : model.score(pairs, context);
  if (const auto count = std::ranges::count_if(predictions, &Prediction::fallback); count > 0) {
    context.notify(fmt::format(
        "fallbacks, where the model knows too little of the user or the item: {} of {} pairs",
        count, pairs.size()));
  }
  return predictions;
}

void ListNotices::add(const Recommendations& list) {
  ++lists_;
  for (const Message& notice : list_notices(list)) ++counts_[notice];
}

void ListNotices::give(const Context& context) const {
  for (const auto& [notice, count] : counts_) {
    context.notify(lists_ > 1
                       ? fmt::format("for {} of {} users, {}", count, lists_, notice.marked())
                       : notice.marked());
  }
}

}  // namespace sparserec::workbench
