// Which process holds which users, and how their events get there.
#include <algorithm>
#include <map>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "data/reindex.hpp"
#include "distributed/shard_reader.hpp"

namespace sparserec {
namespace {

Texts exchange_texts(Transport& cluster, Partners turn, const Texts& sent) {
  using Storage = std::pair<std::vector<char>, std::vector<Offset>>;
  const auto received = std::make_shared<const Storage>(
      Storage{cluster.exchange(turn, sent.bytes()), cluster.exchange(turn, sent.ends())});
  return {received->first, received->second, received};
}

/// Users at equal steps through the entries, so that each stands for as many.
Texts sample_users(const Log& parsed, std::size_t count) {
  const std::vector<Offset>& offsets = parsed.events.entries.offsets;
  std::vector<std::string_view> sample;
  for (std::size_t i = 0; i < count && offsets.back() > 0; ++i) {
    const auto after = std::ranges::upper_bound(offsets, offsets.back() * i / count);
    sample.push_back(parsed.users[after - offsets.begin() - 1]);
  }
  return Texts(sample);
}

/// Cuts the users into ranges with about as many entries each, and none empty.
Ids choose_first_users(const Log& parsed, Transport& cluster, const Context& context) {
  const std::size_t processes = cluster.size();
  const Texts own = sample_users(parsed, 64 * processes);
  const std::vector<double> entries =
      all_gather<double>(context, {static_cast<double>(parsed.events.entries.entries())});
  std::map<std::string, double, decltype(&Ids::before)> weights(&Ids::before);
  double total = 0;
  for (const Partners turn : cluster.turns()) {
    const Texts sample = exchange_texts(cluster, turn, own);
    for (Index i = 0; i < sample.size(); ++i) weights[std::string(sample[i])] += entries[turn.from];
    total += entries[turn.from] * sample.size();
  }
  if (weights.size() < processes) {
    fail(ErrorCode::bad_data, "there are too few users to share among {} processes. Use fewer",
         processes);
  }

  std::vector<std::string_view> firsts;
  std::size_t left = weights.size();
  double passed = 0;
  for (const auto& [user, weight] : weights) {
    const bool is_due = passed * processes >= total * firsts.size();
    if (is_due || firsts.size() + left == processes) firsts.emplace_back(user);
    passed += weight;
    --left;
  }
  return Ids(Texts(firsts));
}

Ids unite_items(const Ids& own, Transport& cluster) {
  Ids all;
  for (const Partners turn : cluster.turns()) {
    all = unite(all, Ids(exchange_texts(cluster, turn, own.texts())));
  }
  return all;
}

/// The way of each parsed row to the process that holds its user.
class Routes {
 public:
  Routes(const Log& parsed, const Ids& first_users, Transport& cluster)
      : cluster_(cluster), arrivals_(cluster.size()) {
    const std::vector<Index> cuts = cut_rows(parsed.users, first_users);
    for (const Index row : cuts) departures_.push_back(parsed.events.entries.offsets[row]);
    for (const Partners turn : cluster.turns()) {
      std::vector<std::string_view> users;
      std::vector<Index> sizes;
      for (Index row = cuts[turn.to]; row < cuts[turn.to + 1]; ++row) {
        users.push_back(parsed.users[row]);
        sizes.push_back(parsed.events.entries.row(row).size());
      }
      arrivals_[turn.from] = {Ids(exchange_texts(cluster, turn, Texts(users))),
                              cluster.exchange<Index>(turn, sizes)};
      users_ = unite(users_, arrivals_[turn.from].users);
    }
    lay_out();
  }

  const Ids& users() const { return users_; }
  const std::vector<Offset>& offsets() const { return offsets_; }

  /// Moves one array of the entries, so that only one is ever held twice.
  template <class T>
  std::vector<T> carry(std::vector<T> parsed) const {
    std::vector<T> own(offsets_.back());
    for (const Partners turn : cluster_.turns()) {
      const std::span<const T> sent(parsed.data() + departures_[turn.to],
                                    parsed.data() + departures_[turn.to + 1]);
      const bool stays = turn.to == cluster_.number();
      const std::vector<T> received = stays ? std::vector<T>() : cluster_.exchange(turn, sent);
      const T* next = stays ? sent.data() : received.data();
      const Arrival& arrival = arrivals_[turn.from];
      for (std::size_t row = 0; row < arrival.sizes.size(); next += arrival.sizes[row++]) {
        std::copy_n(next, arrival.sizes[row], own.begin() + arrival.starts[row]);
      }
    }
    return own;
  }

 private:
  /// The rows that one process sends here, and where their entries go.
  struct Arrival {
    Ids users;
    std::vector<Index> sizes;
    std::vector<Offset> starts;
  };

  /// The first row for each process, and then the end.
  static std::vector<Index> cut_rows(const Ids& users, const Ids& first_users) {
    std::vector<Index> cuts{0};
    Index row = 0;
    for (Index process = 1; process < first_users.size(); ++process) {
      while (row < users.size() && Ids::before(users[row], first_users[process])) ++row;
      cuts.push_back(row);
    }
    cuts.push_back(users.size());
    return cuts;
  }

  // A user's entries keep the order of the file, which decides between duplicates.
  void lay_out() {
    std::vector<Index> next(arrivals_.size());
    for (Index user = 0; user < users_.size(); ++user) {
      Offset end = offsets_.back();
      for (std::size_t from = 0; from < arrivals_.size(); ++from) {
        Arrival& arrival = arrivals_[from];
        if (next[from] == arrival.users.size() || arrival.users[next[from]] != users_[user])
          continue;
        arrival.starts.push_back(end);
        end += arrival.sizes[next[from]++];
      }
      offsets_.push_back(end);
    }
  }

  Transport& cluster_;
  std::vector<Offset> departures_;  // Where the entries for each process begin.
  std::vector<Arrival> arrivals_;
  Ids users_;
  std::vector<Offset> offsets_{0};
};

}  // namespace

Log ShardReader::deal(Log parsed, const Context& context) {
  Transport& cluster = *context.cluster;
  if (first_users_.size() == 0) first_users_ = choose_first_users(parsed, cluster, context);
  const Ids items = unite_items(parsed.items, cluster);
  widen(parsed, Ids(parsed.users), items);

  const Routes routes(parsed, first_users_, cluster);
  require_memory(context,
                 12.0 * std::max(parsed.events.entries.entries(), routes.offsets().back()) +
                     8.0 * routes.offsets().back(),
                 "this process's share of the ratings");
  Log own{routes.users(), items, {{routes.users().size(), items.size(), routes.offsets()}}};
  own.events.entries.indices = routes.carry(std::move(parsed.events.entries.indices));
  own.events.entries.values = routes.carry(std::move(parsed.events.entries.values));
  if (sum_over_ranks(context, parsed.events.times.size()) > 0)
    own.events.times = routes.carry(std::move(parsed.events.times));
  own.feedback = parsed.feedback;
  own.provenance = parsed.provenance;
  return own;
}

}  // namespace sparserec
