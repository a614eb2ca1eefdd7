#include "eval/examples.hpp"

#include <algorithm>

#include "base/loops.hpp"
#include "eval/prefixes.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

constexpr std::size_t example_users = 3;
constexpr std::size_t example_items = 5;

}  // namespace

// They are taken at even steps through the users, and so whatever their lists turn out to be.
Examples::Examples(const Protocol& protocol)
    : protocol_(protocol), titles_(protocol.fold().train.metadata().titles()) {
  const std::span<const Index> listed = protocol.listed_users();
  const std::vector<std::size_t> returning = indices_where(listed.size(), [&](std::size_t place) {
    return protocol.fold().train.matrix().row_size(listed[place]) > 0;
  });
  const std::size_t count = std::min(returning.size(), example_users);
  for (std::size_t i = 0; i < count; ++i) {
    places_.push_back(returning[returning.size() * (2 * i + 1) / (2 * count)]);
    const Session events(protocol.fold(), listed[places_.back()], 0);
    std::vector<std::string>& history = users_.emplace_back().history;
    for (std::size_t place = events.size(); place-- > 0 && history.size() < example_items;) {
      std::string item = name(events.items[place]);
      if (!events.is_tested[place] && std::ranges::count(history, item) == 0)
        history.push_back(std::move(item));
    }
  }
}

void Examples::add(const Lists& lists, std::size_t result) {
  for (std::size_t i = 0; i < users_.size() && !lists.empty(); ++i) {
    const SparseRow relevant = protocol_.relevant(places_[i]);
    const std::vector<Ranked>& list = lists[places_[i]];
    users_[i].lists.resize(std::max(users_[i].lists.size(), result + 1));
    for (const Ranked& entry : std::span(list).first(std::min(list.size(), example_items)))
      users_[i].lists[result].push_back(
          {name(entry.item), find_entry(relevant, entry.item).has_value()});
  }
}

std::string Examples::name(Index item) const {
  const bool has_title = !titles_.empty() && !titles_[item].empty();
  return std::string(has_title ? titles_[item] : protocol_.fold().train.items()[item]);
}

}  // namespace sparserec
