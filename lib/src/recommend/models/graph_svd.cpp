// graph-svd: a history as a signal on the graph of items, smoothed by a polynomial filter and by a
// projection on the graph's top singular vectors. Its parameters span GF-CF (Shen et al. 2021),
// BSPM (Choi et al. 2023) and ChebyCF (Kim et al. 2025).
//
//   graph   N = D_user^−½ R D^−½ ≈ U Σ Vᵀ and P = NᵀN, with R binary and each D a count plus τ
//   score   s_u = r_u [D^−β g(P) + α D^−γ V Vᵀ D^(γ−β)] h(P) D^β
//   cost    an SVD to fit. A list from the whole filter takes O(entries × the degree of g h). Its
//           table takes O(Σ n_u² + items × stored × rank), and then a list O(history × stored)
//
// The papers have τ = 0. Damping the counts, as in regularised spectral clustering (Qin and Rohe
// 2013), keeps users and items with few entries from ruling the top of the spectrum.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "linalg/csr.hpp"
#include "linalg/products.hpp"
#include "linalg/rows.hpp"
#include "linalg/subspace.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/outliers.hpp"
#include "recommend/scorers/graph_filter.hpp"
#include "recommend/scorers/item_item.hpp"
#include "recommend/sizes.hpp"
#include "recommend/svd_solver.hpp"
#include "recommend/training/filter_table.hpp"
#include "similarity/caps.hpp"
#include "similarity/neighborhoods.hpp"

namespace sparserec::models::graph_svd {
namespace {

/// Coefficients, from the constant up.
using Polynomial = std::vector<double>;

Polynomial product(const Polynomial& a, const Polynomial& b) {
  Polynomial c(a.size() + b.size() - 1);
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) c[i + j] += a[i] * b[j];
  }
  return c;
}

/// a + c b
Polynomial plus(Polynomial a, double c, const Polynomial& b) {
  a.resize(std::max(a.size(), b.size()));
  for (std::size_t i = 0; i < b.size(); ++i) a[i] += c * b[i];
  return a;
}

/// The k-th Chebyshev coefficient of the plateau ½ − ½ sign(x) |x|^flatness, as ChebyCF takes it:
/// sampled at the extrema of T_order to three decimals, and interpolated at the roots of the next
/// T.
double plateau_coefficient(std::size_t k, std::size_t order, double flatness) {
  const auto rounded = [](double x) { return std::round(1000 * x) / 1000; };
  double sum = 0;
  for (std::size_t j = 0; j <= order; ++j) {
    const double x = rounded(std::cos(std::numbers::pi * j / order));
    const double height = rounded(0.5 - 0.5 * std::copysign(std::pow(std::abs(x), flatness), x));
    sum += height * std::cos(std::numbers::pi * k * (j + 0.5) / (order + 1));
  }
  return 2 * sum / (order + 1);
}

/// g: the plateau at x = 1 − 2P. It is ½ plus an odd function, so even terms cost no products.
Polynomial smoothing(std::size_t order, double flatness) {
  if (order == 1) return {0, 1};
  const Polynomial x{1, -2};
  Polynomial sum{0.5};
  Polynomial before{1};
  Polynomial chebyshev = x;
  for (std::size_t k = 1; k <= order; ++k) {
    if (k % 2 == 1) sum = plus(sum, plateau_coefficient(k, order, flatness), chebyshev);
    Polynomial next = plus(product({2, -4}, chebyshev), -1, before);
    before = std::exchange(chebyshev, std::move(next));
  }
  return sum;
}

/// h: a Runge–Kutta step of the heat equation, which is exp(−time P) to the fourth degree.
Polynomial sharpening(double time) {
  Polynomial h{1};
  for (int k = 1; k <= 4 && time > 0; ++k) h.push_back(h.back() * -time / k);
  return h;
}

/// V and Σ. Each component, however small, has a singular value as high as 1, so those whose share
/// of the entries is not worth half a vector are left to the polynomial.
SvdFactors top_vectors(const GraphFilter& filter, const Settings& settings,
                       const Context& context) {
  const std::size_t rank = settings.integer("rank");
  const SparseView graph = filter.by_user;
  const std::vector<Index> components = column_components(graph, context);
  std::vector<Offset> sizes(graph.columns);
  for (const Index item : graph.indices) ++sizes[components[item]];
  const SparseMatrix large = filter_entries(graph, context, [&](Offset at) {
    return 2 * rank * sizes[components[graph.indices[at]]] >= graph.entries();
  });
  // At 1e-2, the fourth digit of a metric starts to move.
  const SvdRequest request{.rank = rank, .tolerance = 1e-3, .solver = svd_solver(settings)};
  const double held = sparse_bytes(1.0 * graph.rows + graph.columns, 2.0 * graph.entries());
  return row_space(large, request,
                   holding(context, held + sparse_bytes(large.rows, large.entries())));
}

/// h(P) S V, for a diagonal S, by Horner's rule.
Matrix filtered_vectors(const GraphFilter& filter, const Polynomial& h,
                        std::span<const float> scales, const Context& context) {
  const MatrixView vectors = filter.history_vectors;
  Matrix items(vectors.rows, vectors.columns);
  Matrix users(filter.by_user.rows, vectors.columns);
  for (std::size_t power = h.size(); power-- > 0;) {
    for_each_row(vectors.rows, context, [&](std::size_t item) {
      kernels::add_scaled(h[power] * scales[item], vectors.row(item), items.row(item));
    });
    if (power == 0) break;
    multiply(filter.by_user, items, users, context);
    multiply(filter.by_item, users, items, context);
  }
  return items;
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const double damping = settings.real("damping");
  const double beta = settings.real("scaling");
  const double gamma = settings.real("svd_scaling");
  const Polynomial g = smoothing(settings.integer("order"), settings.real("flatness"));
  const Polynomial h = sharpening(settings.real("sharpening"));

  Bipartite graph{cap_rows(data.positives(settings), max_history(settings))};
  graph.by_item = transpose(graph.by_user, context);
  GraphFilter filter{.polynomial = product(g, h),
                     .scales = sum_powers(graph.by_item, beta, damping),
                     .history_scales = sum_powers(graph.by_item, -gamma, damping)};
  const std::vector<float> vector_scales = sum_powers(graph.by_item, gamma - beta, damping);
  scale(graph, sum_powers(graph.by_user, -0.5, damping), sum_powers(graph.by_item, -0.5, damping),
        context);
  filter.by_user = std::move(graph.by_user);
  filter.by_item = std::move(graph.by_item);
  const double alpha = settings.real("svd_weight");
  for (float& scale : filter.history_scales) scale *= alpha;
  SvdFactors svd = top_vectors(filter, settings, context);
  filter.history_vectors = std::move(svd.right);
  if (h.size() > 1 || gamma != beta) {
    filter.item_vectors = filtered_vectors(filter, h, vector_scales, context);
  }
  const std::size_t stored = settings.integer("stored");
  if (stored == 0) return store_graph_filter(std::move(filter));
  Arrays arrays;
  arrays.put("weights", filter_table(std::move(filter), svd.values, stored, context));
  return arrays;
}

/// A stored SPEC that lacks `stored` is of the whole filter.
bool is_table(const Settings& settings) {
  return !settings.is_auto("stored") && settings.integer("stored") > 0;
}

struct FilterDefaults {
  double rank = 0;
  double svd_weight = 0;
  double damping = 0;
  double scaling = 0;
  double order = 1;
  double flatness = 1;
  double sharpening = 0;
  std::optional<double> svd_scaling;  ///< Without it, the same as `scaling`.
};

/// The published settings are those for Gowalla.
FilterDefaults defaults_of(std::string_view filter, const Shape& shape, bool is_table) {
  if (filter == "gf-cf") return {.rank = 256, .svd_weight = 0.3, .svd_scaling = 0.5};
  if (filter == "bspm") {
    return {.rank = 448, .svd_weight = 0.2, .sharpening = 2.5, .svd_scaling = 0.5};
  }
  if (filter == "chebycf") {
    return {.rank = 512, .svd_weight = 0.2, .scaling = 0.4, .order = 8, .flatness = 1.5};
  }
  // Short histories leave the singular vectors little to find.
  const double per_vector = shape.entries / (shape.users + shape.items);
  return {.rank = std::min(
              {2.5 * std::sqrt(std::min(shape.users, shape.items)), 40 * per_vector, 512.0}),
          .svd_weight = std::min(shape.per_user() / 100, 0.3),
          .damping = 12,
          .scaling = is_table ? 0.35 : 0.38,  // Pruning favours popular items by itself.
          .order = 4,
          .flatness = 5};
}

void resolve(Settings& settings, const TrainingData& data) {
  resolve_svd_solver(settings);
  const bool is_usual = settings.text("filter") == "damped" && settings.is_auto("order");
  settings.resolve("stored", is_usual ? 600 : 0);
  if (!is_table(settings)) settings.set("max_history", "0");  // It pairs no items.
  const FilterDefaults defaults =
      defaults_of(settings.text("filter"), data.all_counts().shape, is_table(settings));
  settings.resolve("rank", defaults.rank);
  settings.resolve("svd_weight", defaults.svd_weight);
  settings.resolve("damping", defaults.damping);
  settings.resolve("scaling", defaults.scaling);
  settings.resolve("svd_scaling", defaults.svd_scaling.value_or(settings.real("scaling")));
  settings.resolve("order", defaults.order);
  settings.resolve("flatness", defaults.flatness);
  settings.resolve("sharpening", defaults.sharpening);
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data, settings);
  const double rank = std::min({settings.real("rank"), n.users, n.items});
  const double filtering = n.vectors(rank) + dense_bytes(n.items, rank);
  const double table = is_table(settings)
                           ? dense_bytes(n.items, rank) +
                                 local_table_memory(data.all().matrix(), settings.integer("stored"),
                                                    1, data.context())
                           : 0;
  return 2 * n.by_user() + n.by_item() + 28 * n.items +
         std::max({svd_memory(n.users, n.items, n.entries, rank), filtering, table});
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  return is_table(model.settings) ? item_item_scorer(model.weights("weights"), model.decay())
                                  : graph_filter_scorer(model);
}

/// Under the whole filter, each thread takes a panel of histories.
double query_memory(const Settings& settings, const Sizes& n, Uses /*uses*/) {
  return is_table(settings) ? 0 : n.threads * n.vectors(2 * line_floats);
}

}  // namespace

ModelDefinition definition() {
  return {
      .name = "graph-svd",
      .summary = "Filters a history on the graph of items: the best lists on large, sparse data",
      .task = Task::lists,
      .explains = Explains::everyone,
      .decays = true,
      .parameters =
          {{.name = "filter",
            .domain = one_of({"damped", "gf-cf", "bspm", "chebycf"}),
            .default_value = "damped",
            .help = "what auto means below: rules on the data's size, or a paper's settings"},
           rank_parameter("auto", log_range(16, 1024), "singular vectors to project on"),
           {.name = "svd_weight",
            .domain = reals(0, 1000),
            .default_value = "auto",
            .search = log_range(0.03, 1),
            .help = "weight of that projection beside the polynomial"},
           {.name = "damping",
            .domain = reals(0, 1e6),
            .default_value = "auto",
            .search = log_range(1, 100),
            .help = "added to each user's and item's count"},
           {.name = "scaling",
            .domain = reals(0, 1),
            .default_value = "auto",
            .search = linear_range(0.1, 0.6),
            .help = "power of the items' counts that divides a history and multiplies scores"},
           {.name = "svd_scaling",
            .domain = reals(0, 1),
            .default_value = "auto",
            .help = "the same around the projection"},
           {.name = "order",
            .domain = integers(1, 8),
            .default_value = "auto",
            .help = "degree of the polynomial; 1 is one plain step over the graph"},
           {.name = "flatness",
            .domain = positive_reals(100),
            .default_value = "auto",
            .search = log_range(1, 16),
            .help = "how evenly an order above 2 weighs the middle of the spectrum"},
           {.name = "sharpening",
            .domain = reals(0, 10),
            .default_value = "auto",
            .help = "how far to take the smoothest patterns back out"},
           {.name = "stored",
            .domain = integers(0, 1e9),
            .default_value = "auto",
            .help = "weights kept for each item; 0 keeps the whole filter, as auto does for a "
                    "paper's filter or a given order"},
           max_history_parameter(),
           learn_parameter("liked"),
           svd_solver_parameter()},
      .resolve = resolve,
      .memory = memory,
      .query_memory = query_memory,
      .train = train,
      .open = open};
}

}  // namespace sparserec::models::graph_svd
