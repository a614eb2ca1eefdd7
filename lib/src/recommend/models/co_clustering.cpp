// co-clustering: clusters of users and of items, found together (George and Merugu 2005).
//
//   predictor  r_ui = m_u + m_i − μ + t_gh, for u in cluster g and i in cluster h, where m are
//              their own means. t_gh is the mean residual of that block or, as in the paper,
//              C_gh − C_g − C_h + μ, where C are the mean ratings of the block and the clusters.
//   objective  Σ (r_ui − the predictor)²
//   cost       O(ratings + (users + items) × user clusters × item clusters) an epoch

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/random.hpp"
#include "recommend/scorers/factors.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/epochs.hpp"

namespace sparserec::models::co_clustering {
namespace {

struct Mean {
  double sum = 0;
  double count = 0;

  void operator+=(Mean other) {
    sum += other.sum;
    count += other.count;
  }
  double value() const { return count > 0 ? sum / count : 0; }
};

/// m − μ, shrunk as if the row had `reg` more ratings at μ.
float offset_of(SparseRow row, double mean, double reg) {
  Mean offset{0, reg + row.size()};
  for (const float rating : row.values) offset.sum += rating - mean;
  return static_cast<float>(offset.value());
}

/// The row of `table` that fits best, given the mean residual in each cluster of the other side.
Index best_cluster(MatrixView table, std::span<const Mean> residuals) {
  Index best = 0;
  double least = unbounded;
  for (Index cluster = 0; cluster < table.rows; ++cluster) {
    double error = 0;  // Σ (e − t)², less Σ e².
    for (std::size_t other = 0; other < residuals.size(); ++other) {
      const double t = table(cluster, other);
      error += t * (residuals[other].count * t - 2 * residuals[other].sum);
    }
    if (error < least) std::tie(least, best) = std::pair(error, cluster);
  }
  return best;
}

/// Sums r − base − the column's offset by the column's cluster.
void sum_residuals(SparseRow row, double base, std::span<const float> offsets,
                   std::span<const Index> clusters, std::span<Mean> sums) {
  std::ranges::fill(sums, Mean{});
  for (std::size_t j = 0; j < row.size(); ++j) {
    sums[clusters[row.indices[j]]] += {row.values[j] - base - offsets[row.indices[j]], 1};
  }
}

/// The users, or the items.
struct Side {
  Side(SparseView matrix, std::size_t cluster_count, double mean, double reg, Random random)
      : ratings(matrix), size(cluster_count) {
    for (Index row = 0; row < ratings.rows; ++row) {
      offsets.push_back(offset_of(ratings.row(row), mean, reg));
      clusters.push_back(random.below(size));
    }
  }

  SparseView ratings;
  std::size_t size;
  std::vector<float> offsets;
  std::vector<Index> clusters;
};

class CoClustering final : public Trainer {
 public:
  CoClustering(const Settings& settings, const TrainingData& data, const Context& context)
      : Trainer(settings, data, context),
        fits_residuals_(settings.text("blocks") == "residuals"),
        mean_(mean_rating(data.rated().matrix(), context)),
        by_item_(transpose(data.rated().matrix(), context)),
        users_(data.rated().matrix(), settings.integer("user_clusters"), mean_,
               settings.real("reg"), Random(context.seed, "user clusters")),
        items_(by_item_, settings.integer("item_clusters"), mean_, settings.real("reg"),
               Random(context.seed, "item clusters")),
        table_(interactions(users_, items_)) {}

  double run_epoch(std::size_t /*epoch*/) override {
    assign(users_, items_, table_);
    assign(items_, users_, interactions(items_, users_));
    table_ = interactions(users_, items_);
    return table_(0, 0);
  }

  double validation_loss(const TrainingData& held_out) override {
    return squared_error(held_out, context_, [&](Index user, Index item) {
      return mean_ + users_.offsets[user] + items_.offsets[item] +
             table_(users_.clusters[user], items_.clusters[item]);
    });
  }

  // As factors: q_i marks the item's cluster, and p_u is the row of the table for the user's.
  Arrays finish() override {
    Factors factors{
        .mean = mean_, .item_biases = items_.offsets, .items = Matrix(by_item_.rows, items_.size)};
    for (Index item = 0; item < by_item_.rows; ++item)
      factors.items(item, items_.clusters[item]) = 1;
    Arrays arrays = store_factors(std::move(factors), context_);
    arrays.put("item.clusters", std::move(items_.clusters));
    arrays.put("interactions", std::move(table_));
    return arrays;
  }

 private:
  /// The table t, with 0 for a block that has no rating.
  Matrix interactions(const Side& rows, const Side& columns) const {
    std::vector<Mean> cells(rows.size * columns.size);
    for (Index r = 0; r < rows.ratings.rows; ++r) {
      const SparseRow row = rows.ratings.row(r);
      Mean* const line = &cells[rows.clusters[r] * columns.size];
      for (std::size_t j = 0; j < row.size(); ++j) {
        const Index c = row.indices[j];
        const double own = fits_residuals_ ? rows.offsets[r] + columns.offsets[c] : 0;
        line[columns.clusters[c]] += {row.values[j] - mean_ - own, 1};
      }
    }
    std::vector<Mean> across(rows.size);
    std::vector<Mean> down(columns.size);
    for (std::size_t at = 0; at < cells.size() && !fits_residuals_; ++at) {
      across[at / columns.size] += cells[at];
      down[at % columns.size] += cells[at];
    }
    Matrix table(rows.size, columns.size);
    for (std::size_t at = 0; at < cells.size(); ++at) {
      const std::size_t g = at / columns.size;
      const std::size_t h = at % columns.size;
      if (cells[at].count > 0)
        table(g, h) = cells[at].value() - across[g].value() - down[h].value();
    }
    return table;
  }

  void assign(Side& side, const Side& other, MatrixView table) const {
    parallel_for(context_, side.ratings.rows, row_grain(side.ratings), [&](Block block) {
      std::vector<Mean> residuals(other.size);
      for (Index row = block.begin; row < block.end; ++row) {
        sum_residuals(side.ratings.row(row), mean_ + side.offsets[row], other.offsets,
                      other.clusters, residuals);
        side.clusters[row] = best_cluster(table, residuals);
      }
    });
  }

  bool fits_residuals_;
  double mean_;
  SparseMatrix by_item_;
  Side users_;
  Side items_;
  Matrix table_;
};

class ClusterFoldIn final : public FoldIn {
 public:
  explicit ClusterFoldIn(const StoredModel& model)
      : items_(ItemFactors::open(model)),
        offsets_(model.values(Per::item, "item.biases")),
        table_(model.arrays.matrix("interactions", model.settings.integer("user_clusters"),
                                   items_.vectors.columns)),
        clusters_(model.arrays.indices("item.clusters", model.catalogue.items, table_.columns)),
        reg_(model.settings.real("reg")) {}

  float fold_in(const Query& query, std::span<float> vector) const override {
    const float offset = offset_of(query.rated, items_.mean, reg_);
    std::vector<Mean> residuals(table_.columns);
    sum_residuals(query.rated, items_.mean + offset, offsets_, clusters_, residuals);
    std::ranges::copy(table_.row(best_cluster(table_, residuals)), vector.begin());
    return offset;
  }

 private:
  ItemFactors items_;
  std::span<const float> offsets_;
  MatrixView table_;
  std::span<const Index> clusters_;
  double reg_;
};

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data);
  return n.by_item() + n.transposing() + 8 * (n.users + n.items) +
         2 * dense_bytes(n.items, settings.real("item_clusters"));
}

}  // namespace

ModelDefinition definition() {
  return {.name = "co-clustering",
          .summary = "Means of clusters of users and items, found together",
          .task = Task::ratings,
          .parameters = with_epoch_parameters(
              "20", {{.name = "user_clusters",
                      .domain = integers(1, 1000),
                      .default_value = "2",
                      .search = log_range(2, 16),
                      .help = "clusters of users"},
                     {.name = "item_clusters",
                      .domain = integers(1, 1000),
                      .default_value = "3",
                      .search = log_range(2, 16),
                      .help = "clusters of items"},
                     {.name = "blocks",
                      .domain = one_of({"residuals", "means"}),
                      .default_value = "residuals",
                      .help = "fit each block to its residuals, or take the paper's cluster means"},
                     {.name = "reg",
                      .domain = reals(0),
                      .default_value = "5",
                      .search = linear_range(0, 20),
                      .help = "shrinks each user's and item's mean, as a number of ratings"}}),
          .memory = memory,
          .train = train_by_epochs<CoClustering>,
          .open = open_with_fold_in<ClusterFoldIn>};
}

}  // namespace sparserec::models::co_clustering
