#include "recommend/training/blend_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"
#include "metrics/metric.hpp"

namespace sparserec {
namespace {

constexpr std::size_t most_users = 3000;
constexpr std::size_t candidates_from_part = 60;
constexpr std::size_t rounds = 20;
constexpr Metric objective{Metric::Kind::ndcg, 20};

/// A column for each held-out rating: each part's estimate less the baseline, and last the
/// rating's.
std::vector<std::vector<float>> part_residuals(std::span<const BlendPart> parts,
                                               const Catalogue& trained, const Biases& biases,
                                               SparseView held_out, const Context& context) {
  std::vector<std::vector<float>> rows(parts.size(), std::vector<float>(held_out.entries()));
  const auto predict_block = [&](Block block) {
    QueryStorage storage;
    for (Index user = block.begin; user < block.end; ++user) {
      const Query query = storage.make(user, trained.seen.row(user), trained.interpretation);
      const std::span<const Index> items = held_out.row(user).indices;
      for (std::size_t k = 0; k < parts.size() && !query.rated.empty(); ++k) {
        if (!parts[k].recipe().predicts_ratings(trained.interpretation)) continue;
        const std::vector<float> estimates =
            parts[k].recipe().predict(parts[k].scorer(), trained, query, items);
        for (std::size_t i = 0; i < items.size(); ++i) {
          if (std::isnan(estimates[i])) continue;
          rows[k][held_out.offsets[user] + i] = estimates[i] - biases.estimate(user, items[i]);
        }
      }
    }
  };
  parallel_for(context, held_out.rows, row_grain(held_out, 512), predict_block, "weighing parts");
  rows.push_back(residuals(held_out, biases, context));
  return rows;
}

/// One user's validation: the items near the top of some part's list.
struct ValidationList {
  Matrix scores;  ///< parts × candidates
  std::vector<bool> is_relevant;
  std::size_t relevant = 0;  ///< Candidates or not.
};

std::vector<Index> best_unseen(const BlendPart::Scores& own, SparseRow seen) {
  std::vector<float> scores = own.values;
  std::ranges::replace_if(scores, [](float score) { return std::isnan(score); }, -INFINITY);
  for (const Index item : seen.indices) scores[item] = -INFINITY;
  Selector selector({candidates_from_part, TopK::any_score});
  const SparseRow best = selector.select(scores);
  return {best.indices.begin(), best.indices.end()};
}

ValidationList validation_list(std::span<const BlendPart::Scores* const> part_scores,
                               SparseRow seen, SparseRow relevant) {
  std::vector<Index> items;
  for (const BlendPart::Scores* own : part_scores) {
    std::ranges::copy(best_unseen(*own, seen), std::back_inserter(items));
  }
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());

  ValidationList list{.scores = {part_scores.size(), items.size()}, .relevant = relevant.size()};
  for (std::size_t i = 0; i < items.size(); ++i) {
    list.is_relevant.push_back(find_entry(relevant, items[i]).has_value());
    for (std::size_t k = 0; k < part_scores.size(); ++k)
      list.scores(k, i) = part_scores[k]->of(items[i]);
  }
  return list;
}

std::vector<ValidationList> validation_lists(std::span<const BlendPart> parts,
                                             const Catalogue& trained, SparseView relevant,
                                             const Context& context) {
  std::vector<Index> users = indices_where(relevant.rows, [&](Index user) {
    return relevant.row_size(user) > 0 && trained.seen.row_size(user) > 0;
  });
  Random(context.seed, "validation users").shuffle(std::span(users));
  users.resize(std::min(users.size(), most_users));

  std::vector<ValidationList> lists(users.size());
  const auto score_block = [&](Block block) {
    std::vector<QueryStorage> storage(block.size());
    std::vector<Query> queries(block.size());
    for (std::size_t q = 0; q < block.size(); ++q) {
      const Index user = users[block.begin + q];
      queries[q] = storage[q].make(user, trained.seen.row(user), trained.interpretation);
    }
    const auto part_scores =
        mapped(parts, [&](const BlendPart& one) { return one.scores(queries); });
    std::vector<const BlendPart::Scores*> of_query(parts.size());
    for (std::size_t q = 0; q < block.size(); ++q) {
      for (std::size_t k = 0; k < parts.size(); ++k) of_query[k] = &part_scores[k][q];
      lists[block.begin + q] =
          validation_list(of_query, queries[q].seen, relevant.row(*queries[q].user));
    }
  };
  parallel_for(context, users.size(), blend_batch, score_block, "weighing parts");
  return lists;
}

/// Ties count against a relevant item.
double accuracy(const ValidationList& list, std::span<const double> votes) {
  Matrix sum(1, list.scores.columns());
  for (std::size_t k = 0; k < votes.size(); ++k) {
    kernels::add_scaled(votes[k], list.scores.row(k), sum.row(0));
  }
  const std::span<const float> scores = sum.row(0).first(sum.columns());
  std::vector<std::size_t> hits;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (!list.is_relevant[i]) continue;
    const std::size_t place =
        std::ranges::count_if(scores, [&](float s) { return s >= scores[i]; }) - 1;
    if (place < objective.cutoff) hits.push_back(place);
  }
  std::ranges::sort(hits);
  return list_accuracy(objective, hits, list.relevant);
}

double total_accuracy(std::span<const ValidationList> lists, std::span<const double> votes,
                      const Context& context) {
  return parallel_sum<double>(context, lists.size(), 512, [&](Block block) {
    double sum = 0;
    for (std::size_t c = block.begin; c < block.end; ++c) sum += accuracy(lists[c], votes);
    return sum;
  });
}

}  // namespace

std::vector<double> rating_weights(std::span<const BlendPart> parts, const Catalogue& trained,
                                   const Biases& biases, SparseView held_out,
                                   const Context& context) {
  const std::vector<std::vector<float>> rows =
      part_residuals(parts, trained, biases, held_out, context);
  const std::size_t n = parts.size();
  BasicMatrix<double> products(n + 1, n + 1);
  for (std::size_t a = 0; a <= n; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      products(a, b) = products(b, a) =
          std::inner_product(rows[a].begin(), rows[a].end(), rows[b].begin(), 0.0);
    }
  }
  const std::vector<std::size_t> predictors = indices_where(
      n, [&](std::size_t k) { return parts[k].recipe().predicts_ratings(trained.interpretation); });
  // A prior of deviation ½ about equal weights, against errors as large as the baseline's.
  const double penalty = std::max(4 * products(n, n) / held_out.entries(), 1e-30);
  std::vector<double> weights(n);
  for (int sweep = 0; sweep < 1000; ++sweep) {
    for (const std::size_t k : predictors) {
      double slope = products(k, n) + penalty * (1.0 / predictors.size() - weights[k]);
      for (const std::size_t other : predictors) slope -= products(k, other) * weights[other];
      weights[k] = std::max(weights[k] + slope / (products(k, k) + penalty), 0.0);
    }
  }
  return weights;
}

std::vector<double> list_weights(std::span<const BlendPart> parts, const Catalogue& trained,
                                 SparseView held_out, const Context& context) {
  const SparseMatrix relevant = filter_entries(held_out, context, [&](Offset at) {
    return trained.interpretation.is_liked(held_out.values[at]);
  });
  const std::vector<ValidationList> lists = validation_lists(parts, trained, relevant, context);
  std::vector<double> best(parts.size(), 1.0 / parts.size());
  double highest = total_accuracy(lists, best, context);
  std::vector<double> votes(parts.size());
  std::vector<double> results(parts.size());
  for (std::size_t round = 1; round <= rounds; ++round) {
    for (std::size_t k = 0; k < parts.size(); ++k) {
      votes[k] += 1;
      results[k] = total_accuracy(lists, votes, context);
      votes[k] -= 1;
    }
    const auto winner = std::ranges::max_element(results);
    votes[winner - results.begin()] += 1;
    if (*winner <= highest) continue;
    highest = *winner;
    std::ranges::transform(votes, best.begin(), [&](double count) { return count / round; });
  }
  return best;
}

}  // namespace sparserec
