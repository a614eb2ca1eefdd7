#include "recommend/scorers/projection_fold_in.hpp"

#include "kernels/vector.hpp"

namespace sparserec {
namespace {

class PositiveProjection final : public FoldIn {
 public:
  PositiveProjection(MatrixView weights, MatrixView items, Decay decay)
      : weights_(weights), items_(items), decay_(decay) {}

  float fold_in(const Query& query, std::span<float> vector) const override {
    const std::vector<float> decays = decay_.weights(query);
    for (std::size_t j = 0; j < decays.size(); ++j)
      kernels::add_scaled(decays[j], weights_.row(query.positive.indices[j]), vector);
    return 0;
  }

  std::optional<Terms> terms(const Query& query, Index item) const override {
    Terms terms;
    const std::vector<float> decays = decay_.weights(query);
    for (std::size_t j = 0; j < decays.size(); ++j) {
      const Index source = query.positive.indices[j];
      terms.push_back({source, decays[j] * kernels::dot(weights_.row(source), items_.row(item))});
    }
    return terms;
  }

 private:
  MatrixView weights_;
  MatrixView items_;
  Decay decay_;
};

class ResidualProjection final : public FoldIn {
 public:
  ResidualProjection(const Baseline& baseline, MatrixView items)
      : baseline_(baseline), items_(items) {}

  float fold_in(const Query& query, std::span<float> vector) const override {
    const float bias = baseline_.user_bias(query.rated);
    for (std::size_t j = 0; j < query.rated.size(); ++j) {
      const auto residual = static_cast<float>(baseline_.deviation(query.rated, j) - bias);
      kernels::add_scaled(residual, items_.row(query.rated.indices[j]), vector);
    }
    return bias;
  }

  /// A rating counts once through b_u, and once through its residual.
  std::optional<Terms> terms(const Query& query, Index item) const override {
    const float bias = baseline_.user_bias(query.rated);
    Terms terms;
    for (std::size_t j = 0; j < query.rated.size(); ++j) {
      const Index source = query.rated.indices[j];
      const double y = baseline_.deviation(query.rated, j);
      const double similarity = kernels::dot(items_.row(source), items_.row(item));
      terms.push_back(
          {source, y / (baseline_.user_reg + query.rated.size()) + (y - bias) * similarity});
    }
    return terms;
  }

 private:
  Baseline baseline_;
  MatrixView items_;
};

}  // namespace

std::unique_ptr<FoldIn> projection_fold_in(MatrixView weights, MatrixView items, Decay decay) {
  return std::make_unique<PositiveProjection>(weights, items, decay);
}

std::unique_ptr<FoldIn> projection_fold_in(const Baseline& baseline, MatrixView items) {
  return std::make_unique<ResidualProjection>(baseline, items);
}

}  // namespace sparserec
