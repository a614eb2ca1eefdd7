// bayes-net: a Bayesian network in the form of a tree (Chow and Liu 1968), over x_i = 1 if a user
// wants item i. A history shows some of what its user wants, and misses the rest.
//
//   model      P(x) = Π_i P(x_i | x_parent(i))
//   objective  the most likely tree: the one whose links have the most mutual information
//   score      s_ui = P(x_i = 1 | the rest of the history), by belief propagation (Pearl 1988)
//   cost       O(Σ_u n_u²) to fit, and O(items) for a query

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "recommend/model_definition.hpp"
#include "recommend/outliers.hpp"
#include "recommend/sizes.hpp"
#include "similarity/caps.hpp"
#include "similarity/co_occurrence.hpp"
#include "similarity/forest.hpp"

namespace sparserec::models::bayes_net {
namespace {

/// Each item's most informative partners, with their mutual information in nats.
SparseMatrix candidate_links(const CoOccurrence& counts, std::size_t stored,
                             const Context& context) {
  const Index n = counts.users();
  std::vector<double> f(n + std::size_t{1});  // c ln c
  for (std::size_t c = 1; c < f.size(); ++c) f[c] = c * std::log(c);
  // n I(a; b) = Σ f(cell) − Σ f(margin) + f(n), over the 2 × 2 table of counts.
  return counts.best_pairs(stored, context, [&](Index first, Index second, Index both) {
    const Index a = counts.count(first);
    const Index b = counts.count(second);
    const double cells = f[both] + f[a - both] + f[b - both] + f[n - a - (b - both)];
    const double information = (cells - f[a] - f[n - a] - f[b] - f[n - b] + f[n]) / n;
    return information > 1e-12 ? information : 0;
  });
}

/// The nodes of a forest, tree by tree and parents first. A root is its own parent.
struct Tree {
  std::vector<Index> items;
  std::vector<Index> parents;  ///< Positions in `items`.
};

Tree orient(SparseView links, const CoOccurrence& counts) {
  Tree tree;
  std::vector<bool> is_placed(links.rows);
  const auto place = [&](Index item, std::size_t parent) {
    if (is_placed[item]) return;
    is_placed[item] = true;
    tree.items.push_back(item);
    tree.parents.push_back(parent);
  };
  std::size_t next = 0;
  for (Index root = 0; root < links.rows; ++root) {
    if (counts.count(root) > 0) place(root, next);
    for (; next < tree.items.size(); ++next) {
      for (const Index child : links.row(tree.items[next]).indices) place(child, next);
    }
  }
  return tree;
}

/// P(x_i = 1 | x_parent = 0) and P(x_i = 1 | x_parent = 1) of each node in turn. One imagined user
/// is spread over each table, which then shrinks towards independence. Neither step changes the
/// margins between tables, so the distribution does not depend on the choice of roots.
std::vector<double> conditionals(const Tree& tree, const CoOccurrence& counts, double shrinkage) {
  const double n = counts.users() + 1.0;
  std::vector<double> table;
  for (std::size_t node = 0; node < tree.items.size(); ++node) {
    const Index item = tree.items[node];
    const Index parent = tree.items[tree.parents[node]];
    const double p = (counts.count(item) + 0.5) / n;
    const double q = (counts.count(parent) + 0.5) / n;
    const double evidence = std::min(counts.count(item), counts.count(parent));
    const double trust = item == parent ? 0 : evidence / (evidence + shrinkage);
    const double both = std::lerp(p * q, (counts.count(item, parent) + 0.25) / n, trust);
    table.insert(table.end(), {(p - both) / (1 - q), both / q});
  }
  return table;
}

class TreeScorer final : public Scorer {
 public:
  explicit TreeScorer(const StoredModel& model)
      : links_(model.weights("neighbors")),
        items_(model.arrays.indices("nodes", {}, links_.rows)),
        parents_(model.arrays.indices("parents", items_.size(), items_.size())),
        conditionals_(model.arrays.vector<double>("conditionals", 2 * items_.size())),
        missed_(model.settings.real("missed")),
        nodes_(links_.rows, absent) {
    for (Index node = 0; node < items_.size(); ++node) {
      if (std::exchange(nodes_[items_[node]], node) != absent) fail_malformed_array("nodes");
      if (parents_[node] > node) fail_malformed_array("parents");
      if (parents_[node] == node) roots_.push_back(node);
    }
    roots_.push_back(items_.size());
    if (!std::ranges::all_of(conditionals_, [](double p) { return p > 0 && p < 1; })) {
      fail_malformed_array("conditionals");
    }
  }

  /// A history says nothing of the trees that hold none of its positives, so those are not offered.
  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    for (std::size_t q = 0; q < queries.size(); ++q) {
      std::vector<double> evidence(items_.size(), missed_);
      for (const Index item : queries[q].seen.indices) {
        if (nodes_[item] != absent) evidence[nodes_[item]] = 1 / certain;
      }
      std::set<std::size_t> trees;
      for (const Index item : queries[q].positive.indices) {
        if (nodes_[item] == absent) continue;
        evidence[nodes_[item]] = certain;
        trees.insert(std::ranges::upper_bound(roots_, nodes_[item]) - roots_.begin() - 1);
      }
      if (trees.empty()) continue;
      const std::vector<float> scores = infer(evidence);
      for (const std::size_t tree : trees) {
        const std::size_t size = roots_[tree + 1] - roots_[tree];
        sinks[q]->offer(items_.subspan(roots_[tree], size), {&scores[roots_[tree]], size});
      }
    }
  }

  bool similar_items(Index item, ScoreSink& sink) const override {
    sink.offer(links_.row(item).indices, links_.row(item).values);
    return true;
  }

 private:
  static constexpr Index absent = -1;
  static constexpr double certain = 1e12;

  /// Evidence, messages and beliefs are all ratios: their value at x = 1 over that at x = 0.
  std::vector<float> infer(std::span<const double> evidence) const {
    std::vector<double> beliefs(evidence.begin(), evidence.end());
    std::vector<double> messages(items_.size());
    for (std::size_t node = items_.size(); node-- > 0;) {
      const auto [without, with] = chances(node);
      const double below = beliefs[node];
      messages[node] = (with * below + (1 - with)) / (without * below + (1 - without));
      double& above = beliefs[parents_[node]];
      above = std::clamp(above * messages[node], 1e-100, 1e100);
    }
    std::vector<float> scores(items_.size());
    for (std::size_t node = 0; node < items_.size(); ++node) {
      const auto [without, with] = chances(node);
      const double above = beliefs[parents_[node]] / messages[node];
      beliefs[node] *= (above * with + without) / (above * (1 - with) + (1 - without));
      scores[node] = static_cast<float>(beliefs[node] / (beliefs[node] + evidence[node]));
    }
    return scores;
  }

  std::pair<double, double> chances(std::size_t node) const {
    return {conditionals_[2 * node], conditionals_[2 * node + 1]};
  }

  SparseView links_;
  std::span<const Index> items_;
  std::span<const Index> parents_;
  std::span<const double> conditionals_;
  double missed_;
  std::vector<Index> nodes_;  // The inverse of items_.
  std::vector<Index> roots_;  // Where each tree starts, and the last one ends.
};

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const CoOccurrence counts(cap_rows(data.positives(settings), max_history(settings)),
                            settings.integer("min_support"), context);
  const std::vector<Link> candidates =
      links_of(candidate_links(counts, settings.integer("stored"), context));
  SparseMatrix links =
      symmetric_matrix(grow_forest(candidates, data.items(), data.items()).links, data.items());
  Tree tree = orient(links, counts);
  Arrays arrays;
  arrays.put("conditionals", conditionals(tree, counts, settings.real("shrinkage")));
  arrays.put("nodes", std::move(tree.items));
  arrays.put("parents", std::move(tree.parents));
  arrays.put("neighbors", std::move(links));
  return arrays;
}

void resolve(Settings& settings, const TrainingData& data) {
  settings.resolve("min_support", std::min(data.all_counts().shape.users / 10, 5.0));
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data, settings);
  const double least = settings.real("min_support");
  const double nodes = std::ranges::count_if(data.positive_counts(settings).by_item,
                                             [&](Index count) { return count >= least; });
  const std::size_t stored = settings.integer("stored");
  const ProductMemory product = positive_product(settings, data, stored);
  const double links = std::min(product.result, sparse_bytes(0, nodes * stored));
  // The candidates are held as a matrix and as a list of links, which is sorted.
  const double linking = product.peak - 2 * product.result + 4 * links + 8 * n.users + 16 * n.items;
  return n.by_user() + n.by_item() + std::max(n.by_user() + n.transposing(), linking);
}

}  // namespace

ModelDefinition definition() {
  return {.name = "bayes-net",
          .summary = "A Bayesian network over the items: the tree that fits them best",
          .task = Task::lists,
          .parameters = {{.name = "min_support",
                          .domain = integers(1, 1e9),
                          .default_value = "auto",
                          .search = log_range(2, 50),
                          .help = "users that an item needs to enter the tree"},
                         {.name = "shrinkage",
                          .domain = reals(0, 1e9),
                          .default_value = "30",
                          .search = log_range(1, 300),
                          .help = "a link whose rarer item has this many users counts by half"},
                         {.name = "missed",
                          .domain = reals(0.001, 1),
                          .default_value = "0.4",
                          .search = linear_range(0.05, 1),
                          .help = "the chance that a history lacks an item that its user wants"},
                         stored_parameter("50", {},
                                          "candidate links for each item, the most informative"),
                         learn_parameter("liked"),
                         max_history_parameter()},
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open_as<TreeScorer>};
}

}  // namespace sparserec::models::bayes_net
