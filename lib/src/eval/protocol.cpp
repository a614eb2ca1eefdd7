#include "eval/protocol.hpp"

#include <algorithm>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/random.hpp"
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
  std::vector<Index> cold;
  for (Index item = 0; item < counts.size(); ++item) {
    if (counts[item] == 0) cold.push_back(item);
  }
  return cold;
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

Protocol::Protocol(Fold fold, Uses uses, std::span<const CandidateList> candidates,
                   const Context& context, RankAmong among)
    : fold_(std::move(fold)),
      targets_(fold_.test.rated(context)),
      seed_(context.seed),
      first_user_(shard_of(context, fold_.train.users().size()).first) {
  require_same_ids(fold_.train, fold_.test);
  if (fold_.histories) require_same_ids(fold_.train, *fold_.histories);
  if (uses.ratings && sum_over_ranks(context, targets_.size()) == 0) {
    fail(ErrorCode::bad_data, "the test part has no ratings to predict");
  }
  if (uses.lists) prepare_lists(candidates, among, context);
}

void Protocol::prepare_lists(std::span<const CandidateList> candidates, RankAmong among,
                             const Context& context) {
  const SparseView test = fold_.test.matrix();
  const Interpretation& meaning = fold_.train.interpretation();
  if (among == RankAmong::cold) {
    if (!candidates.empty()) {
      fail(ErrorCode::invalid_argument, "give ⟦candidates⟧ or ⟦rank_among=cold⟧, not both");
    }
    cold_items_ = cold_items(fold_.train, context);
    if (sum_over_ranks(context, count_among(test.indices, *cold_items_)) == 0) {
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

SparseRow Protocol::history(Index user) const {
  const SparseRow trained = fold_.train.matrix().row(user);
  return trained.empty() && fold_.histories ? fold_.histories->matrix().row(user) : trained;
}

Filter Protocol::filter(Index user) const {
  if (candidates_.empty()) return {.seen = history(user).indices, .only = cold_items_};
  return {.only = candidates_[user]};
}

std::uint64_t Protocol::tie_seed(Index user) const {
  return Random(seed_, "ties").at(first_user_ + user).bits();
}

Query Protocol::query(Index user, QueryStorage& storage) const {
  const bool is_known = fold_.train.matrix().row_size(user) > 0;
  return storage.make(is_known ? std::optional(user) : std::nullopt, history(user),
                      fold_.train.interpretation());
}

std::vector<Prediction> Protocol::predict(const FittedModel& model, const Context& context) const {
  const SparseView test = targets();
  std::vector<Prediction> estimates = large_vector<Prediction>(test.entries(), context);
  const auto predict_block = [&](Block block) {
    QueryStorage storage;
    for (Index user = block.begin; user < block.end; ++user) {
      if (test.row_size(user) == 0) continue;
      const std::span<const Index> items = test.row(user).indices;
      Query asked = query(user, storage);
      if (!targets_.times().empty()) {
        asked.timestamps = {items, targets_.times().subspan(test.offsets[user], items.size())};
      }
      std::ranges::copy(model.predict(asked, items), estimates.begin() + test.offsets[user]);
    }
  };
  parallel_for(context, test.rows, row_grain(test, 512), predict_block, "predicting ratings");
  return estimates;
}

Lists Protocol::recommend(const FittedModel& model, std::size_t count,
                          const Context& context) const {
  const double longest = std::min<double>(count, model.items().size());
  require_memory(context, longest * listed_users_.size() * sizeof(Ranked), "holding the lists");
  Lists lists(listed_users_.size());
  const auto recommend_block = [&](Block block) {
    std::vector<QueryStorage> storage(block.size());
    std::vector<ListRequest> requests;
    for (std::size_t i = 0; i < block.size(); ++i) {
      const Index user = listed_users_[block.begin + i];
      requests.push_back({query(user, storage[i]), filter(user), tie_seed(user)});
    }
    std::ranges::move(model.recommend(requests, count), lists.begin() + block.begin);
  };
  parallel_for(context, lists.size(), model.scorer().batch_size(), recommend_block, "making lists");
  return lists;
}

}  // namespace sparserec
