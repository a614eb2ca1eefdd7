#include "recommend/scorers/factors.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/lazy.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "recommend/scorers/item_panels.hpp"
#include "recommend/scorers/time_biases.hpp"

namespace sparserec {
namespace {

std::span<const float> optional_values(const StoredModel& model, Per owner,
                                       const std::string& name) {
  return model.arrays.contains(name) ? model.values(owner, name) : std::span<const float>();
}

/// Offers the cosine between `vector` and each of `count` others, unless one of the two is 0.
void offer_cosines(std::span<const float> vector, Index count,
                   FunctionRef<std::span<const float>(Index)> other, ScoreSink& sink) {
  const double square = kernels::dot(vector, vector);
  std::vector<Index> rows;
  std::vector<float> cosines;
  for (Index row = 0; row < count; ++row) {
    const std::span<const float> x = other(row);
    const double norms = std::sqrt(square * kernels::dot(x, x));
    if (norms == 0) continue;
    rows.push_back(row);
    cosines.push_back(std::clamp<float>(kernels::dot(vector, x) / norms, -1, 1));
  }
  sink.offer(rows, cosines);
}

Matrix rows_at(MatrixView matrix, std::span<const Index> rows) {
  Matrix chosen(rows.size(), matrix.columns);
  for (std::size_t r = 0; r < rows.size(); ++r)
    std::ranges::copy(matrix.row(rows[r]), chosen.row(r).begin());
  return chosen;
}

/// The same at length 1. None may be 0.
Matrix unit_rows_at(MatrixView matrix, std::span<const Index> rows) {
  Matrix units = rows_at(matrix, rows);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const float length = kernels::norm(units.row(r));
    for (float& value : units.row(r)) value /= length;
  }
  return units;
}

/// Passes on products of unit vectors, which rounding may take past ±1.
class CosineSink final : public ScoreSink {
 public:
  explicit CosineSink(ScoreSink& sink) : sink_(sink) {}

  void offer(std::span<const Index> items, std::span<const float> products) override {
    if (kernels::find_at_least(products, sink_.threshold()) == products.size()) return;
    sink_.offer(items, mapped(products, [](float x) { return std::clamp(x, -1.0F, 1.0F); }));
  }
  void offer_run(Index first, std::span<const float> products) override {
    offer(consecutive(products.size(), first), products);
  }

 private:
  ScoreSink& sink_;
};

class FactorScorer final : public Scorer {
 public:
  FactorScorer(const StoredModel& model, std::unique_ptr<FoldIn> fold_in)
      : catalogue_(model.catalogue),
        items_(ItemFactors::open(model)),
        panels_(model.arrays, catalogue_.items, dimensions()),
        users_(model.arrays.contains("user.factors")
                   ? model.rows(Per::user, "user.factors", dimensions())
                   : MatrixView()),
        user_biases_(optional_values(model, Per::user, "user.biases")),
        time_biases_(model),
        fold_in_(std::move(fold_in)),
        explains_(model.explains) {}

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const override {
    Matrix vector(1, dimensions());
    const double bias = embed(query, vector.row(0));
    for (std::size_t i = 0; i < items.size(); ++i) {
      const float product = kernels::dot(vector.row(0), items_.vectors.row(items[i]));
      ratings[i] = static_cast<float>(items_.base(items[i]) + bias + product);
    }
    time_biases_.add(query, items, ratings);
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    rank_on(panels_, queries, sinks);
  }

  Rank rank_among(const ItemSet& allowed) const override {
    const std::vector<Index> items = members_among(consecutive(catalogue_.items), allowed);
    std::vector<float> biases;
    if (!items_.biases.empty()) biases = mapped(items, [&](Index i) { return items_.biases[i]; });
    return [this, panels = ItemPanels::of(items, rows_at(items_.vectors, items), biases)](
               auto queries, auto sinks) { rank_on(panels, queries, sinks); };
  }

  std::size_t batch_size() const override { return 48; }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    if (is_stored(query) && explains_ != Explains::everyone) return std::nullopt;
    auto terms = fold_in_->terms(query, item);
    if (!terms) return std::nullopt;
    return Explanation{items_.base(item), std::move(*terms)};
  }

  bool similar_items(Index item, ScoreSink& sink) const override {
    ScoreSink* const only = &sink;
    return similar_to_each({&item, 1}, {&only, 1});
  }

  bool similar_to_each(std::span<const Index> items,
                       std::span<ScoreSink* const> sinks) const override {
    const auto has_direction = [&](Index item) {
      return kernels::norm(items_.vectors.row(item)) > 0;
    };
    std::vector<Index> asked;
    std::vector<CosineSink> cosines;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!has_direction(items[i])) continue;
      asked.push_back(items[i]);
      cosines.emplace_back(*sinks[i]);
    }
    const Matrix units = unit_rows_at(items_.vectors, asked);
    std::vector<kernels::PanelQuery> queries;
    std::vector<ScoreSink*> cosine_sinks;
    for (std::size_t q = 0; q < asked.size(); ++q) {
      queries.push_back({units.row(q).data(), 0});
      cosine_sinks.push_back(&cosines[q]);
    }
    const ItemPanels& directions = directions_.get([&] {
      const std::vector<Index> all = indices_where(catalogue_.items, has_direction);
      return ItemPanels::of(all, unit_rows_at(items_.vectors, all), {});
    });
    directions.rank(std::move(queries), std::move(cosine_sinks));
    return true;
  }

  bool similar_users(const Query& query, ScoreSink& sink) const override {
    Matrix vectors(2, dimensions());
    embed(query, vectors.row(0));
    QueryStorage storage;
    const auto other = [&](Index user) -> std::span<const float> {
      std::ranges::fill(vectors.row(1), 0);
      if (catalogue_.seen.row_size(user) > 0)
        embed(catalogue_.query(user, storage), vectors.row(1));
      return vectors.row(1);
    };
    offer_cosines(vectors.row(0), catalogue_.users, other, sink);
    return true;
  }

 private:
  std::size_t dimensions() const { return items_.vectors.columns; }
  bool is_stored(const Query& query) const { return query.user && users_.rows > 0; }

  void rank_on(const ItemPanels& panels, std::span<const Query> queries,
               std::span<ScoreSink* const> sinks) const {
    Matrix vectors(queries.size(), dimensions());
    std::vector<kernels::PanelQuery> embedded;
    std::vector<ScoreSink*> embedded_sinks;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      const double offset = items_.mean + embed(queries[q], vectors.row(q));
      // Equal scores for all items are no list: the fallback answers.
      if (items_.biases.empty() && kernels::dot(vectors.row(q), vectors.row(q)) == 0) continue;
      embedded.push_back({vectors.row(q).data(), static_cast<float>(offset)});
      embedded_sinks.push_back(sinks[q]);
    }
    if (!embedded_sinks.empty()) panels.rank(std::move(embedded), std::move(embedded_sinks));
  }

  float embed(const Query& query, std::span<float> vector) const {
    if (!is_stored(query)) return fold_in_->fold_in(query, vector);
    std::ranges::copy(users_.row(*query.user), vector.begin());
    return user_biases_.empty() ? 0 : user_biases_[*query.user];
  }

  Catalogue catalogue_;
  ItemFactors items_;
  ItemPanels panels_;
  Lazy<ItemPanels> directions_;  // The items' vectors at length 1.
  MatrixView users_;
  std::span<const float> user_biases_;
  TimeBiases time_biases_;
  std::unique_ptr<FoldIn> fold_in_;
  Explains explains_;
};

}  // namespace

ItemFactors ItemFactors::open(const StoredModel& model) {
  return {model.arrays.number("mean"), optional_values(model, Per::item, "item.biases"),
          model.rows(Per::item, "item.factors")};
}

std::vector<float> ItemFactors::residuals(SparseRow rated) const {
  std::vector<float> left(rated.size());
  for (std::size_t j = 0; j < left.size(); ++j) left[j] = rated.values[j] - base(rated.indices[j]);
  return left;
}

void fold_in_users(const FoldIn& fold_in, const TrainingData& data, const Context& context,
                   Factors& factors) {
  const SparseView seen = data.all().matrix();
  factors.users = {};  // Or both would be held at once.
  factors.users = Matrix(seen.rows, factors.items.columns(), context);
  factors.user_biases.assign(seen.rows, 0);
  const auto fold_in_block = [&](Block block) {
    QueryStorage storage;
    for (Index user = block.begin; user < block.end; ++user) {
      if (seen.row_size(user) == 0) continue;
      Query query = storage.make(std::nullopt, seen.row(user), data.interpretation());
      query.events = data.all().events().row(user);
      factors.user_biases[user] = fold_in.fold_in(query, factors.users.row(user));
    }
  };
  parallel_for(context, seen.rows, row_grain(seen, 4096), fold_in_block, "folding in users");
}

Arrays store_factors(Factors factors, const Context& context) {
  Arrays arrays;
  ItemPanels::store(factors.items, factors.item_biases, context, arrays);
  arrays.put_number("mean", factors.mean);
  arrays.put("item.factors", std::move(factors.items));
  if (!factors.item_biases.empty()) arrays.put("item.biases", std::move(factors.item_biases));
  if (factors.users.rows() > 0) arrays.put("user.factors", std::move(factors.users));
  if (!factors.user_biases.empty()) arrays.put("user.biases", std::move(factors.user_biases));
  return arrays;
}

std::unique_ptr<Scorer> factor_scorer(const StoredModel& model, std::unique_ptr<FoldIn> fold_in) {
  return std::make_unique<FactorScorer>(model, std::move(fold_in));
}

}  // namespace sparserec
