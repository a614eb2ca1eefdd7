// sparse-ease: ease by local solves (after Steck 2019, "Markov random fields for collaborative
// filtering"). training/linear_autoencoder.hpp has the formula.
//
//   solve  a group's columns of Q, by conjugate gradients on the subgraph around it
//   keep   each item's `stored` largest weights. Spending some on negative ones gave worse lists
//   cost   O(Σ n_u²) and a bounded amount for each item in time, and O(items × stored) memory

#include <algorithm>
#include <utility>

#include "kernels/products.hpp"
#include "linalg/conjugate_gradient.hpp"
#include "linalg/csr.hpp"
#include "linalg/rows.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/outliers.hpp"
#include "recommend/scorers/item_item.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/linear_autoencoder.hpp"
#include "similarity/caps.hpp"
#include "similarity/subgraph.hpp"

namespace sparserec::models::sparse_ease {
namespace {

float squared_norm(SparseRow row) { return kernels::dot(row.values, row.values); }

/// The members' columns of Q = M⁻¹ within the neighbourhood, where M = AᵀA + I has the `diagonal`
/// d. Column j is e_j / d_j + y, where M y = e_j − M e_j / d_j. That right side is exact. On the
/// left, users outside the subgraph count on the diagonal alone, which keeps M positive definite.
Matrix solve_locally(const Bipartite& graph, std::span<const float> diagonal,
                     const Neighborhood& around, float tolerance, const Context& context) {
  const Bipartite local = subgraph(graph, around, context);
  const std::size_t items = around.items.size();
  const std::size_t width = around.members.size();
  const auto inverse_diagonal =
      mapped(around.members, [&](Index member) { return 1 / diagonal[member]; });
  std::vector<float> whole(items);
  std::vector<float> outside(items);
  Matrix residual(items, width);
  for (Index at = 0; at < items; ++at) {
    whole[at] = diagonal[around.items[at]];
    outside[at] = std::max(whole[at] - squared_norm(local.by_item.row(at)), 1.0F);
    for (std::size_t m = 0; m < width; ++m)
      residual(at, m) = -inverse_diagonal[m] * around.products(at, m);
  }
  Matrix columns(items, width);
  for (std::size_t m = 0; m < width; ++m)
    columns(around.places[around.members[m]], m) = inverse_diagonal[m];

  Matrix direction(items, width);
  Matrix image(items, width);
  Matrix users(local.by_user.rows, width);
  const ConjugateGradient::Vectors vectors{
      columns, residual, direction, image, {whole.data(), items, 1, 1}};
  ConjugateGradient solver({.steps = 200, .tolerance = tolerance});
  for (solver.start(vectors, context); solver.is_running();) {
    kernels::multiply(local.by_user, 0, direction, users);
    kernels::multiply(local.by_item, 0, users, image);
    for (Index at = 0; at < items; ++at)
      kernels::add_scaled(outside[at], direction.row(at), image.row(at));
    solver.step(vectors, inner_product(direction, image, context), context);
  }
  return columns;
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  Bipartite graph{cap_rows(data.positives(settings), max_history(settings))};
  graph.by_item = transpose(graph.by_user, context);
  const AutoencoderScales scales(graph, settings, context);
  const std::vector<Index> items = consecutive(data.items());
  const std::vector<float> diagonal =
      mapped(items, [&](Index item) { return 1 + squared_norm(graph.by_item.row(item)); });

  // Until every Q_ii is known, that of an item with no neighbours stands in.
  const std::vector<float> targets =
      mapped(items, [&](Index item) { return scales.target(item, 1 / diagonal[item]); });
  const std::vector<float> first_order =
      mapped(items, [&](Index item) { return targets[item] / diagonal[item]; });
  const auto tolerance = static_cast<float>(settings.real("tolerance"));
  std::vector<float> corrections(items.size(), 1);
  const auto weights_of = [&](const Neighborhood& around) {
    Matrix panel = solve_locally(graph, diagonal, around, tolerance, context);
    std::vector<float> sources;
    for (const Index member : around.members) {
      const float q_ii = panel(around.places[member], sources.size());
      corrections[member] = scales.target(member, q_ii) / targets[member];
      sources.push_back(-scales.source(member));
    }
    for (std::size_t at = 0; at < panel.rows(); ++at) {
      for (std::size_t m = 0; m < sources.size(); ++m)
        panel(at, m) = std::max(panel(at, m) * sources[m], 0.0F) * targets[around.items[at]];
    }
    return panel;
  };
  SparseMatrix weights =
      local_table(graph, settings.integer("stored"), first_order, context, weights_of);
  for_each_entry(weights, context, [&](Index /*source*/, Offset at) {
    weights.values[at] *= corrections[weights.indices[at]];
  });
  Arrays arrays;
  arrays.put("weights", std::move(weights));
  return arrays;
}

void resolve(Settings& settings, const TrainingData& data) {
  settings.resolve("normalize", "true");
  resolve_autoencoder(settings, data);
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data, settings);
  const double table =
      local_table_memory(data.all().matrix(), settings.integer("stored"), 4, data.context());
  return n.by_user() + n.by_item() + 24 * n.items +
         std::max(n.transposing(), table + n.threads * subgraph_memory(n.users, n.entries));
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  return item_item_scorer(model.weights("weights"), model.decay());
}

}  // namespace

ModelDefinition definition() {
  std::vector<Parameter> parameters = autoencoder_parameters();
  parameters.push_back(stored_parameter("300", {}, "weights kept for each item"));
  parameters.push_back({.name = "tolerance",
                        .domain = positive_reals(0.9),
                        .default_value = "0.2",
                        .help = "share of its first residual at which a local solve stops"});
  parameters.push_back(max_history_parameter());
  return {.name = "sparse-ease",
          .summary = "ease for large catalogues: each item's largest weights, by local solves",
          .task = Task::lists,
          .explains = Explains::everyone,
          .decays = true,
          .parameters = std::move(parameters),
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::sparse_ease
