// hybrid-svd: pure-svd in which two users also agree by having items with like features (Frolov and
// Oseledets 2019). It decomposes R S Rᵀ in place of R Rᵀ, for a similarity S between the items.
//
//   similarity  S = I + alpha D^−½ W D^−½ = L Lᵀ, where W holds the cosines between near items'
//               features, and D its rows' sums, or 1 if that is more
//   score       s_u = r_u (L V) (L^−ᵀ V)ᵀ, with R L ≈ U Σ Vᵀ
//   unrated     both rows of an item that nobody has rated come from a ridge regression of the
//               others' rows on their features
//   cost        that of pure-svd, with at most items × group / 2 more entries
//
// The eigenvalues of D^−½ W D^−½ lie within ±1, so S is positive definite. W joins items only
// within groups of a bounded size, and so does L, however much it fills in.

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/item_features.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "linalg/products.hpp"
#include "linalg/ridge.hpp"
#include "linalg/sparse_cholesky.hpp"
#include "linalg/truncated_svd.hpp"
#include "recommend/models/pure_svd.hpp"
#include "recommend/scorers/projection_fold_in.hpp"
#include "recommend/sizes.hpp"
#include "recommend/svd_solver.hpp"
#include "similarity/forest.hpp"
#include "similarity/neighbors.hpp"

namespace sparserec::models::hybrid_svd {
namespace {

/// A B, never formed. It borrows both.
class Product final : public OperatorOf<Product> {
 public:
  Product(const LinearOperator& a, const LinearOperator& b) : a_(a), b_(b) {}

  std::size_t rows() const override { return a_.rows(); }
  std::size_t columns() const override { return b_.columns(); }
  double entries() const override { return a_.entries() + b_.entries(); }
  void apply_to_vector(Transpose side, std::span<const double> x, std::span<double> y,
                       const Context& context) const override {
    std::vector<double> middle(a_.columns());
    (side == Transpose::yes ? a_ : b_).apply_to_vector(side, x, middle, context);
    (side == Transpose::yes ? b_ : a_).apply_to_vector(side, middle, y, context);
  }
  template <class T>
  void product(Transpose side, MatrixSpan<const T> x, MatrixSpan<T> y,
               const Context& context) const {
    BasicMatrix<T> middle(a_.columns(), x.columns);
    (side == Transpose::yes ? a_ : b_).apply(side, x, middle.ref(), context);
    (side == Transpose::yes ? b_ : a_).apply(side, middle.view(), y, context);
  }

 private:
  const LinearOperator& a_;
  const LinearOperator& b_;
};

SparseMatrix similarity_of(const SparseMatrix& features, const Settings& settings,
                           const Context& context) {
  const Index items = features.rows;
  std::vector<Link> links = links_of(
      column_neighbors(transpose(features, context), {}, {settings.integer("stored")}, context));
  const std::vector<Index> groups = grow_forest(links, items, settings.integer("group")).roots;
  std::erase_if(links, [&](const Link& link) { return groups[link.a] != groups[link.b]; });

  std::vector<double> sums(items);
  for (const Link& link : links) {
    sums[link.a] += link.weight;
    sums[link.b] += link.weight;
  }
  const double alpha = settings.real("alpha");
  for (Link& link : links) {
    link.weight *= alpha / std::sqrt(std::max(sums[link.a], 1.0) * std::max(sums[link.b], 1.0));
  }
  return symmetric_matrix(links, items, 1);
}

/// The Cholesky factor, with its rows back in the order of the items.
SparseMatrix factor_of(const SparseMatrix& similarity, const Context& context) {
  const std::vector<double> values(similarity.values.begin(), similarity.values.end());
  const SparseCholesky cholesky(
      similarity, values,
      holding(context, 2 * sparse_bytes(similarity.rows, similarity.entries())));
  SparseMatrix lower = cholesky.upper_factor();
  // The factor in double precision, and two copies.
  require_memory(context, 4 * sparse_bytes(lower.rows, lower.entries()), "the items' similarity");
  lower = transpose(lower, context);
  return stack_rows(lower.rows, lower.columns, cholesky.permutation(), context,
                    [&](Index place) { return lower.row(place); });
}

struct Embedding {
  Matrix weights;  ///< L V
  Matrix items;    ///< L^−ᵀ V, which is Rᵀ U Σ⁻¹
};

Embedding decompose(SparseView matrix, SparseView factor, const SvdRequest& request,
                    const Context& context) {
  const SparseOperator r(matrix, context);
  const SparseOperator l(factor, context);
  // Both matrices and their transposes, and the product's middle in double precision.
  const double held =
      2 * sparse_bytes(1.0 * matrix.rows + factor.rows, matrix.entries() + factor.entries()) +
      dense_bytes(factor.rows, 2 * line_floats);
  SvdFactors svd = truncated_svd(Product(r, l), request, holding(context, held));
  for (std::size_t user = 0; user < svd.left.rows(); ++user) {
    for (std::size_t k = 0; k < svd.values.size(); ++k) {
      svd.left(user, k) = svd.values[k] > 0 ? svd.left(user, k) / svd.values[k] : 0;
    }
  }
  Embedding embedding{{matrix.columns, svd.values.size()}, {matrix.columns, svd.values.size()}};
  l.apply(Transpose::no, svd.right.view(), embedding.weights.ref(), context);
  r.apply(Transpose::yes, svd.left.view(), embedding.items.ref(), context);
  return embedding;
}

/// The items' features, apart for those that have interactions and those that have none.
class Features {
 public:
  Features(const SparseMatrix& all, std::span<const Index> counts, const Context& context)
      : counts_(counts), rated_(part(all, true, context)), unrated_(part(all, false, context)) {}

  const SparseMatrix& rated() const { return rated_; }

  /// The regression is about the mean row, which is where an item without features lands.
  void place_unrated(Matrix& rows, double reg, const Context& context) const {
    const double rated_count = std::ranges::count_if(counts_, [](Index n) { return n > 0; });
    if (rated_count == counts_.size()) return;
    Matrix mean(1, rows.columns());
    for_each_item(true,
                  [&](Index i) { kernels::add_scaled(1 / rated_count, rows.row(i), mean.row(0)); });
    Matrix centered(rows.rows(), rows.columns());
    for_each_item(true, [&](Index i) {
      std::ranges::copy(rows.row(i), centered.row(i).begin());
      kernels::add_scaled(-1, mean.row(0), centered.row(i));
    });
    const Matrix map =
        ridge_regression(SparseOperator(rated_, context), std::move(centered), reg, context);
    Matrix placed(rows.rows(), rows.columns());
    multiply(unrated_.view(), map.view(), placed.ref(), context);
    for_each_item(false, [&](Index i) {
      std::ranges::copy(placed.row(i), rows.row(i).begin());
      kernels::add_scaled(1, mean.row(0), rows.row(i));
    });
  }

 private:
  void for_each_item(bool is_rated, FunctionRef<void(Index)> visit) const {
    for (Index item = 0; item < counts_.size(); ++item) {
      if ((counts_[item] > 0) == is_rated) visit(item);
    }
  }

  SparseMatrix part(const SparseMatrix& all, bool is_rated, const Context& context) const {
    return stack_rows(all.rows, all.columns, {}, context, [&](Index item) {
      return (counts_[item] > 0) == is_rated ? all.row(item) : SparseRow();
    });
  }

  std::span<const Index> counts_;
  SparseMatrix rated_;
  SparseMatrix unrated_;
};

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const Features features(item_features(settings, data.all(), context), data.all_counts().by_item,
                          context);
  const Context inner = holding(context, feature_memory(data.all()));
  const SparseMatrix factor = factor_of(similarity_of(features.rated(), settings, inner), inner);
  Embedding embedding =
      decompose(pure_svd::scaled_positives(settings, data, context), factor,
                {.rank = settings.integer("rank"), .solver = svd_solver(settings)}, inner);
  features.place_unrated(embedding.weights, settings.real("reg"), context);
  features.place_unrated(embedding.items, settings.real("reg"), context);

  Factors factors{.items = std::move(embedding.items)};
  fold_in_users(*projection_fold_in(embedding.weights, factors.items, data.decay(settings)), data,
                context, factors);
  Arrays arrays = store_factors(std::move(factors), context);
  arrays.put("item.weights", std::move(embedding.weights));
  return arrays;
}

void resolve(Settings& settings, const TrainingData& data) {
  require_features(settings, data.all());
  pure_svd::resolve_projection(settings, data);
}

/// How far the factor fills in depends on the features, so its own steps watch that.
double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data);
  const double links = n.items * std::min(settings.real("stored"), n.items);
  const double rank = std::min(settings.real("rank"), n.items);
  const double decomposing = pure_svd::definition().memory(settings, data) + 16 * links +
                             dense_bytes(n.items, 2 * line_floats) + dense_bytes(2 * n.items, rank);
  return feature_memory(data.all()) +
         std::max(feature_memory(data.all()) + 48 * links, decomposing);
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const MatrixView items = ItemFactors::open(model).vectors;
  const MatrixView weights = model.rows(Per::item, "item.weights", items.columns);
  return factor_scorer(model, projection_fold_in(weights, items, model.decay()));
}

}  // namespace

ModelDefinition definition() {
  std::vector<Parameter> parameters = pure_svd::projection_parameters();
  parameters.insert(
      parameters.end(),
      {{.name = "alpha",
        .domain = reals(0, 0.99),
        .default_value = "0.5",
        .search = linear_range(0, 0.99),
        .help = "weight of the features' similarity; at 0 rated items are as in PureSVD"},
       {.name = "stored",
        .domain = integers(1, 1e6),
        .default_value = "10",
        .search = log_range(2, 50),
        .help = "items with the nearest features kept for each item"},
       {.name = "group",
        .domain = integers(1, 1e6),
        .default_value = "64",
        .help = "the most items that those links may join, which bounds the factor"},
       {.name = "reg",
        .domain = reals(0.001),
        .default_value = "10",
        .search = log_range(0.3, 100),
        .help = "penalty on the map from features to the factors of unrated items"}});
  return {.name = "hybrid-svd",
          .summary = "A truncated SVD guided by the items' features, which also places new items",
          .task = Task::lists,
          .explains = Explains::everyone,
          .scores_unrated_items = true,
          .decays = true,
          .parameters = with_feature_parameters(std::move(parameters)),
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::hybrid_svd
