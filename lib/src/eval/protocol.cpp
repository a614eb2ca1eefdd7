#include "eval/protocol.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "data/events.hpp"
#include "data/split_rules.hpp"
#include "eval/prefixes.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// An item that is in neither part could only come last, so it is passed over.
std::vector<std::vector<Index>> index_candidates(std::span<const CandidateList> lists,
                                                 const Ratings& ratings) {
  std::vector<std::vector<Index>> candidates(ratings.users().size());
  for (const CandidateList& list : lists) {
    const std::optional<Index> user = ratings.users().find(list.user);
    if (!user) continue;
    std::vector<Index>& items = candidates[*user];
    if (!items.empty()) {
      fail(ErrorCode::bad_data, "user '{}' has two lists of candidates; give each user one",
           list.user);
    }
    for (const std::string& id : list.items) {
      if (const auto item = ratings.items().find(id)) items.push_back(*item);
    }
    std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
  }
  return candidates;
}

void require_same_ids(const Ratings& train, const Ratings& other) {
  const auto same = [](const Texts& a, const Texts& b) {
    return std::ranges::equal(a.bytes(), b.bytes()) && std::ranges::equal(a.ends(), b.ends());
  };
  if (!same(train.users().texts(), other.users().texts()) ||
      !same(train.items().texts(), other.items().texts())) {
    fail(ErrorCode::invalid_argument,
         "the parts of a fold must share their ids; make it with split(), read_fold() or "
         "Ratings::select()");
  }
}

std::vector<Index> cold_items(const Ratings& train, const Context& context) {
  const std::vector<Index> counts = count_entries(train.matrix(), context).by_item;
  return indices_where(train.items().size(), [&](Index item) { return counts[item] == 0; });
}

/// Of the items that the model knows, under its indices.
std::vector<Index> known_items(std::span<const Index> all, const Renumbering& items) {
  std::vector<Index> known;
  for (const Index item : all) {
    if (items.narrow(item) != no_index) known.push_back(items.narrow(item));
  }
  return known;
}

std::size_t count_among(std::span<const Index> items, std::span<const Index> sorted) {
  return std::ranges::count_if(
      items, [&](Index item) { return std::ranges::binary_search(sorted, item); });
}

}  // namespace

RankAmong choose_rank_among(const EvaluationOptions& options, const Split& split) {
  const bool holds_items_out = options.candidates.empty() && spec_name(split.spec()) == "items";
  return options.rank_among.value_or(holds_items_out ? RankAmong::cold : RankAmong::all);
}

Outlook outlook_of(const Fold& fold, const Context& context) {
  // A random split does not keep the order.
  const bool is_sessions = fold.cut_in_time.empty() && fold.train.is_ordered();
  if (is_sessions || spec_name(fold.cut_in_time) == "last") return {Outlook::Kind::next_event};
  if (const auto days = spec_value(fold.cut_in_time, "days")) return {.days = parse_number(*days)};
  // Two files may have been cut in time by other means. The first test time rules most out at once.
  const std::span<const Time> after = fold.whole_test().times();
  const auto precedes = [&](std::span<const Time> times) {
    const std::vector<Time> firsts = all_gather(
        context, times.empty() ? std::vector<Time>() : std::vector{std::ranges::min(times)});
    if (firsts.empty()) return false;
    const auto is_after = [first = std::ranges::min(firsts)](Time time) { return time > first; };
    return total_count(std::ranges::any_of(fold.train.times(), is_after) ? 1 : 0, context) == 0;
  };
  const bool is_later = total_count(fold.train.times().size(), context) > 0 &&
                        precedes(after.first(after.empty() ? 0 : 1)) && precedes(after);
  return {is_later || !fold.cut_in_time.empty() ? Outlook::Kind::future : Outlook::Kind::anywhere};
}

Ratings training_part(const Fold& fold, bool scores_unrated_items, RankAmong among,
                      bool has_prefixes, const Context& context) {
  if (fold.cut_in_time.empty() && !fold.train.is_ordered() && !has_prefixes) return fold.train;
  // Of a table that was cut down to the rated items, the future would choose the new ones.
  const ItemMetadata& metadata = fold.train.metadata();
  const auto keeps = [&](Index item) {
    return among == RankAmong::cold ||
           (scores_unrated_items && metadata.is_whole && metadata.describes(item));
  };
  return narrow(fold.train, keeps, context);
}

Protocol::Protocol(Fold fold, Uses uses, const ListRules& rules, const Context& context)
    : fold_(std::move(fold)),
      keep_seen_(rules.keep_seen),
      has_prefixes_(rules.prefixes),
      targets_(tested().rated(context)),
      seed_(context.seed),
      first_user_(shard_of(context, fold_.train.users().size()).first) {
  require_same_ids(fold_.train, tested());
  if (fold_.with_repeats && total_count(tested().size(), context) == 0) {
    fail(ErrorCode::bad_data,
         "every test pair is also in the training part, so nothing is left to test on. If they are "
         "repeats that should count, give ⟦keep_seen⟧");
  }
  if (fold_.histories) require_same_ids(fold_.train, *fold_.histories);
  if (uses.ratings && total_count(targets_.size(), context) == 0) {
    fail(ErrorCode::bad_data, "the test part has no ratings to predict");
  }
  if (has_prefixes_) {
    if (uses.ratings)
      fail(ErrorCode::invalid_argument, "⟦prefixes⟧ takes metrics of lists, such as hit@20");
    prepare_prefixes(rules, context);
  } else if (uses.lists) {
    prepare_lists(rules.candidates, rules.among, context);
  }
}

void Protocol::prepare_prefixes(const ListRules& rules, const Context& context) {
  if (!rules.candidates.empty() || rules.among == RankAmong::cold)
    fail(ErrorCode::invalid_argument,
         "⟦prefixes⟧ ranks all the items, and not only candidates or cold ones");
  if (!has_order(fold_.whole_test(), context))
    fail(ErrorCode::bad_data, "⟦prefixes⟧ needs the order of the test events, and {}",
         no_order_advice);
  const SparseView test = fold_.whole_test().matrix();
  relevant_ = {0, test.columns, {0}};
  for (Index user = 0; user < test.rows; ++user) {
    if (test.row_size(user) == 0) continue;
    const Session session(fold_, user, tie_seed(user));
    if (!std::ranges::is_sorted(session.is_tested) || has_lost_repeats(fold_.whole_test())) {
      fail(ErrorCode::bad_data,
           "⟦prefixes⟧ needs each user's latest events as the test part, and this one is drawn at "
           "random. To hold out whole sessions, give ⟦ordered⟧ and ⟦split=users:history=0.001⟧; or "
           "split by time");
    }
    const std::vector<Index> places =
        prefix_targets(session, fold_.train.interpretation(), keep_seen_);
    skipped_users_ += places.empty() ? 1 : 0;
    for (const Index place : places) {
      listed_users_.push_back(user);
      prefix_lengths_.push_back(place);
      relevant_.indices.push_back(session.items[place]);
      relevant_.values.push_back(session.values[place]);
      relevant_.offsets.push_back(++relevant_.rows);
    }
  }
  if (total_count(listed_users_.size(), context) == 0) {
    fail(ErrorCode::bad_data,
         "no test event follows another of its user{}, so there is no prefix to judge",
         keep_seen_ ? "" : " without being a repeat");
  }
}

void Protocol::prepare_lists(std::span<const CandidateList> candidates, RankAmong among,
                             const Context& context) {
  const SparseView test = tested().matrix();
  const Interpretation& meaning = fold_.train.interpretation();
  if (among == RankAmong::cold) {
    if (!candidates.empty()) {
      fail(ErrorCode::invalid_argument, "give ⟦candidates⟧ or ⟦rank_among=cold⟧, not both");
    }
    cold_items_ = cold_items(fold_.train, context);
    if (total_count(count_among(test.indices, *cold_items_), context) == 0) {
      fail(ErrorCode::bad_data,
           "every test item has training data, so none is cold. Use ⟦split=items⟧, or "
           "⟦rank_among=all⟧");
    }
  }
  relevant_ = filter_entries(test, context, [&](Offset at) {
    return meaning.is_liked(test.values[at]) &&
           (!cold_items_ || std::ranges::binary_search(*cold_items_, test.indices[at]));
  });
  if (!candidates.empty()) candidates_ = index_candidates(candidates, fold_.train);
  for (Index user = 0; user < test.rows; ++user) {
    if (relevant_.row(user).empty()) {
      skipped_users_ += test.row_size(user) > 0;
      continue;
    }
    listed_users_.push_back(user);
    if (!candidates_.empty() && candidates_[user].empty()) {
      fail(ErrorCode::bad_data, "test user '{}' has no list of candidates that are known items",
           fold_.test.users()[user]);
    }
  }
}

std::vector<Index> Protocol::seen(Index user) const {
  std::vector<Index> items;
  std::ranges::set_union(
      fold_.train.matrix().row(user).indices,
      is_revealing(user) ? fold_.histories->matrix().row(user).indices : std::span<const Index>(),
      std::back_inserter(items));
  return items;
}

Filter Protocol::filter(Index user, std::span<const Index> seen) const {
  if (!candidates_.empty()) return {.only = candidates_[user]};
  return {.seen = keep_seen_ ? std::span<const Index>() : seen, .only = cold_items_};
}

std::uint64_t Protocol::tie_seed(Index user) const {
  return Random(seed_, "ties").at(first_user_ + user).bits();
}

// Whoever reveals more than the model was trained on is a new history to it.
Query Protocol::query(Index user, const FittedModel& model, Index known_as,
                      const Renumbering& items, QueryStorage& storage) const {
  if (!is_revealing(user)) return model.query(known_as, storage);
  for (const Ratings* part : {&fold_.train, &*fold_.histories}) {
    const EventRow row = part->events().row(user);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Index item = items.narrow(row.items[i]);
      if (item != no_index)
        storage.add(item, row.values[i],
                    row.times.empty() ? std::nullopt : std::optional(row.times[i]));
    }
  }
  return storage.make(fold_.train.interpretation());
}

std::vector<Prediction> Protocol::predict(const FittedModel& model, const Context& context) const {
  const Renumbering users(model.users(), fold_.train.users());
  const Renumbering items(model.items(), fold_.train.items());
  const SparseView test = targets();
  std::vector<Prediction> estimates = large_vector<Prediction>(test.entries(), context);
  const auto predict_block = [&](Block block) {
    QueryStorage storage;
    std::vector<Index> asked;
    std::vector<Index> dated;
    std::vector<Time> times;
    for (Index user = block.begin; user < block.end; ++user) {
      if (test.row_size(user) == 0) continue;
      asked.clear();
      dated.clear();
      times.clear();
      for (Offset at = test.offsets[user]; at < test.offsets[user + 1]; ++at) {
        asked.push_back(items.narrow(test.indices[at]));
        if (targets_.times().empty() || asked.back() == no_index) continue;
        dated.push_back(asked.back());
        times.push_back(targets_.times()[at]);
      }
      Query question = query(user, model, users.narrow(user), items, storage);
      question.timestamps = {dated, times};
      std::ranges::copy(model.predict(question, asked), estimates.begin() + test.offsets[user]);
    }
  };
  parallel_for(context, test.rows, row_grain(test, 512), predict_block, "predicting ratings");
  return estimates;
}

Lists Protocol::recommend(const FittedModel& model, std::size_t count,
                          const Context& context) const {
  const Renumbering items(model.items(), fold_.train.items());
  Lists lists(listed_users_.size());
  if (has_prefixes_) {
    recommend_to_prefixes(model, count, items, lists, context);
  } else {
    recommend_to_users(model, count, items, lists, context);
  }
  parallel_each(context, items.is_identity() ? 0 : lists.size(), 4096, [&](std::size_t list) {
    for (Ranked& entry : lists[list]) entry.item = items.widen(entry.item);
  });
  return lists;
}

void Protocol::recommend_to_users(const FittedModel& model, std::size_t count,
                                  const Renumbering& items, Lists& lists,
                                  const Context& context) const {
  const Renumbering users(model.users(), fold_.train.users());
  const auto recommend_block = [&](Block block) {
    std::vector<QueryStorage> storage(block.size());
    std::vector<std::vector<Index>> candidates(block.size());
    std::vector<ListRequest> requests;
    for (std::size_t i = 0; i < block.size(); ++i) {
      const Index user = listed_users_[block.begin + i];
      Query question = query(user, model, users.narrow(user), items, storage[i]);
      question.keeps_seen = keep_seen_;
      Filter allowed = filter(user, question.seen.indices);
      if (allowed.only && !items.is_identity())
        allowed.only = candidates[i] = known_items(*allowed.only, items);
      requests.push_back({question, allowed, tie_seed(user)});
    }
    std::ranges::move(model.recommend(requests, count), lists.begin() + block.begin);
  };
  parallel_for(context, lists.size(), model.scorer().batch_size(), recommend_block, "making lists");
}

// A block passes once over each of its sessions. A long one spans several blocks, and each catches
// up.
void Protocol::recommend_to_prefixes(const FittedModel& model, std::size_t count,
                                     const Renumbering& items, Lists& lists,
                                     const Context& context) const {
  const std::size_t batch = model.scorer().batch_size();
  const auto recommend_block = [&](Block block) {
    std::deque<GrowingHistory> histories;
    std::vector<GrowingHistory::Snapshot> snapshots(batch);
    std::vector<ListRequest> requests;
    for (std::size_t list = block.begin; list < block.end; ++list) {
      const Index user = listed_users_[list];
      if (list == block.begin || user != listed_users_[list - 1])
        histories.emplace_back(Session(fold_, user, tie_seed(user)), items,
                               fold_.train.interpretation());
      Query question = histories.back().query(prefix_lengths_[list], snapshots[requests.size()]);
      question.keeps_seen = keep_seen_;
      requests.push_back({question, filter(user, question.seen.indices), tie_seed(user)});
      if (requests.size() < batch && list + 1 < block.end) continue;
      std::ranges::move(model.recommend(requests, count),
                        lists.begin() + (list + 1 - requests.size()));
      requests.clear();
    }
  };
  parallel_for(context, lists.size(), std::max<std::size_t>(lists.size() / 256, 256),
               recommend_block, "making lists");
}

}  // namespace sparserec
