#include "audience.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "filters.hpp"
#include "sparserec/error.hpp"
#include "sparserec/requests.hpp"

namespace sparserec::cli {
namespace {

std::vector<std::string> named_users(const Call& call, const Model& model) {
  if (call.has("users")) {
    return read_users(call.required("users"), model, call.text("encoding").value_or(""),
                      call.context());
  }
  std::vector<std::string> users;
  for (const std::string& user : call.texts("user")) {
    if (std::ranges::count(users, user) == 0) users.push_back(user);
  }
  for (Index user = 0; call.has("all") && user < model.users().size(); ++user)
    users.emplace_back(model.users()[user]);
  return users;
}

std::vector<UserEvents> histories_in(const Call& call, const Model& model) {
  HistoriesFile file = read_histories(call.required("history"), model,
                                      call.text("encoding").value_or(""), call.context());
  report_unknown(call, file.unknown);
  return std::move(file.users);
}

std::size_t count_known(std::span<const UserEvents> users, const Model& model) {
  return std::ranges::count_if(
      users, [&](const UserEvents& one) { return model.users().find(one.user).has_value(); });
}

std::vector<UserEvents> as_new_users(const Call& call, const Model& model) {
  std::vector<UserEvents> users = histories_in(call, model);
  for (UserEvents& one : users) one.is_new_user = true;
  if (const std::size_t known = count_known(users, model); known > 0 && users.size() > 1) {
    call.notice(fmt::format(
        "users of {0} who count as new, though the model knows them: {1}. To add their rows to "
        "what it has stored, give ⟦users={0}⟧ too",
        call.required("history"), known));
  }
  return users;
}

void add_recent_events(const Call& call, const Model& model, std::vector<UserEvents>& users) {
  const std::string path = call.required("history");
  std::vector<UserEvents> recent = histories_in(call, model);
  if (recent.front().user.empty()) {
    if (users.size() == 1) {
      recent.front().user = users.front().user;
    } else if (recent.front().events.empty()) {
      return;
    } else {
      throw Error(ErrorCode::bad_data,
                  path + " does not say whose events it has. Give it a column 'user'");
    }
  }
  std::unordered_map<std::string, std::size_t> places;
  for (const UserEvents& one : users) places.emplace(one.user, places.size());
  std::size_t others = 0;
  for (UserEvents& one : recent) {
    check_user_spelling(model, one.user);
    if (const auto found = places.find(one.user); found != places.end()) {
      users[found->second].events = std::move(one.events);
    } else if (call.has("all")) {
      users.push_back(std::move(one));
    } else {
      ++others;
    }
  }
  if (others > 0) call.notice(fmt::format("users of {} who were not asked for: {}", path, others));
  if (const std::size_t unknown = users.size() - count_known(users, model); unknown > 0)
    call.notice(fmt::format("users of whom the model has stored nothing: {}", unknown));
}

}  // namespace

std::vector<UserEvents> read_audience(const Call& call, const Model& model) {
  if (!call.at_most_one_of({"user", "users", "all"})) return as_new_users(call, model);
  std::vector<UserEvents> users;
  for (std::string& user : named_users(call, model)) users.push_back({std::move(user)});
  if (call.has("history")) add_recent_events(call, model, users);
  return users;
}

}  // namespace sparserec::cli
