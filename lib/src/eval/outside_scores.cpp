#include "eval/outside_scores.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "data/lookalikes.hpp"
#include "linalg/csr.hpp"
#include "recommend/models/table.hpp"

namespace sparserec {
namespace {

std::vector<std::optional<Index>> find_all(const std::vector<std::string>& names, const Ids& ids) {
  return mapped(names, [&](std::string_view name) { return find_as_written(ids, name); });
}

const Ranked* find_item(const std::vector<Ranked>& row, Index item) {
  const auto found = std::ranges::lower_bound(row, item, {}, &Ranked::item);
  return found != row.end() && found->item == item ? &*found : nullptr;
}

}  // namespace

OutsideScores::OutsideScores(const ScoreTable& table, const Fold& fold, std::size_t fold_number)
    : name_(table.name), rows_(fold.train.users().size()) {
  const auto users = find_all(table.users, fold.train.users());
  const auto items = find_all(table.items, fold.train.items());
  for (const ScoreTable::Entry& entry : table.entries) {
    if (entry.user >= users.size() || entry.item >= items.size()) {
      fail(ErrorCode::invalid_argument, "{}: an entry points past the users or the items", name_);
    }
    if (entry.fold != 0 && entry.fold != fold_number) continue;
    if (users[entry.user] && items[entry.item]) {
      rows_[*users[entry.user]].push_back({*items[entry.item], entry.score, entry.fallback});
    } else {
      ++unknown_;
    }
  }
  if (std::ranges::all_of(rows_, [](const auto& row) { return row.empty(); })) {
    fail(ErrorCode::bad_data,
         "{}: no row for fold {} names a user and an item of the data. Ids are text, so 7 and 7.0 "
         "differ; write them as the ratings have them",
         name_, fold_number);
  }
  sort_rows(fold.train);
  compare_with_parts(fold);
}

void OutsideScores::sort_rows(const Ratings& ids) {
  for (Index user = 0; user < rows_.size(); ++user) {
    std::vector<Ranked>& row = rows_[user];
    std::ranges::sort(row, {}, [](const Ranked& r) { return std::pair(r.item, r.fallback); });
    const auto clash = std::ranges::adjacent_find(row, [](const Ranked& a, const Ranked& b) {
      return a.item == b.item && a.score != b.score && (is_rated(a.score) || is_rated(b.score));
    });
    if (clash != row.end()) {
      fail(ErrorCode::bad_data,
           "{}: user '{}' and item '{}' have two scores. Keep one, or add a column named fold",
           name_, ids.users()[user], ids.items()[clash->item]);
    }
    row.erase(std::ranges::unique(row, {}, &Ranked::item).begin(), row.end());
  }
}

void OutsideScores::compare_with_parts(const Fold& fold) {
  std::size_t rows = 0;
  std::size_t tested = 0;
  for (Index user = 0; user < std::min<std::size_t>(rows_.size(), fold.test.matrix().rows);
       ++user) {
    for (const Ranked& entry : rows_[user]) {
      ++rows;
      tested += find_entry(fold.test.matrix().row(user), entry.item) ? 1 : 0;
      seen_ += find_entry(fold.train.matrix().row(user), entry.item) ? 1 : 0;
    }
  }
  are_predictions_ = fold.train.interpretation().is_explicit() && tested >= 0.9 * (rows - seen_);
}

// The baseline answers where the program gave no estimate, and where, like a model, it could not
// have known the user or the item. Any other gap is a sign of another split.
std::vector<Prediction> OutsideScores::predict(const Protocol& protocol,
                                               const Context& context) const {
  const Ratings& train = protocol.fold().train;
  const TrainingData data(train, {.lists = false}, context);
  const FittedModel baseline = FittedModel::fit(find_recipe("baseline"), data, context);
  std::vector<Prediction> estimates = protocol.predict(baseline, context);
  const SparseView targets = protocol.targets();
  std::size_t missing = 0;
  std::pair<Index, Index> example;
  for (Index user = 0; user < targets.rows; ++user) {
    for (Offset at = targets.offsets[user]; at < targets.offsets[user + 1]; ++at) {
      const Ranked* const given = find_item(rows_[user], targets.indices[at]);
      if (given == nullptr && !estimates[at].fallback && missing++ == 0) {
        example = {user, targets.indices[at]};
      }
      estimates[at].fallback = true;
      if (given == nullptr || !is_rated(given->score)) continue;
      estimates[at] = {train.interpretation().scale.clip(given->score), given->fallback};
    }
  }
  if (missing > 0) {
    fail(
        ErrorCode::bad_data,
        "{} lacks {} of the {} test pairs, such as user '{}' and item '{}'. Make it from this same "
        "split ('sparserec split' writes the parts), with NaN where there is no estimate. Lists "
        "take a metric such as ndcg@10",
        name_, missing, targets.entries(), train.users()[example.first],
        train.items()[example.second]);
  }
  return estimates;
}

Lists OutsideScores::recommend(const Protocol& protocol, std::size_t count,
                               const Context& context) const {
  Lists lists(protocol.listed_users().size());
  parallel_each(context, lists.size(), 64, [&](std::size_t u) {
    const Index user = protocol.listed_users()[u];
    const std::vector<Index> seen = protocol.seen(user);
    Shortlist best(count, protocol.filter(user, seen), {}, protocol.tie_seed(user));
    for (const Ranked& entry : rows_[user]) {
      if (is_rated(entry.score)) best.consider(entry.item, entry.score);
    }
    lists[u] = std::move(best).take();
    for (Ranked& entry : lists[u]) entry = *find_item(rows_[user], entry.item);
  });
  return lists;
}

Answers OutsideScores::answer(const Protocol& protocol, Uses uses, std::size_t list_length,
                              std::vector<std::string>& notes, const Context& context) const {
  const auto note = [&](std::string_view what, std::size_t count) {
    std::string text = fmt::format("{}: {}: {}", name_, what, count);
    if (count > 0 && std::ranges::count(notes, text) == 0) notes.emplace_back(std::move(text));
  };
  note("rows whose user or item is not in the data, left out", unknown_);
  Answers answers;
  if (uses.ratings) answers.estimates = predict(protocol, context);
  if (!uses.lists) return answers;

  answers.lists = recommend(protocol, list_length, context);
  if (!protocol.keeps_seen()) note("rows of items that the user has in training, left out", seen_);
  note("users without a list, who score 0",
       std::ranges::count_if(answers.lists, [](const auto& list) { return list.empty(); }));
  if (are_predictions_) {
    notes.emplace_back(name_ +
                       " scores hardly any but the test pairs, so its lists know the answers");
  }
  return answers;
}

void require_folds(const ScoreTable& table, Uses uses, std::size_t folds) {
  for (const ScoreTable::Entry& entry : table.entries) {
    if (entry.fold > folds) {
      fail(ErrorCode::bad_data, "{} has rows for fold {}, and the split has {}", table.name,
           entry.fold, folds);
    }
    if (entry.fold == 0 && uses.lists && folds > 1) {
      fail(ErrorCode::bad_data,
           "{}: one set of lists cannot serve {} folds, since each tests on what the others train "
           "on. Add a column named fold, counted from 1, or name the ⟦split⟧ that they were made "
           "for",
           table.name, folds);
    }
  }
}

}  // namespace sparserec
