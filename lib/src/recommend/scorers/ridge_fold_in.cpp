#include "recommend/scorers/ridge_fold_in.hpp"

#include <algorithm>
#include <vector>

#include "kernels/normal_equations.hpp"
#include "kernels/vector.hpp"

namespace sparserec {
namespace {

// The unknowns are x = (p_u, b_u), and item i's features v_i = (q_i, 1).
class RidgeFoldIn final : public FoldIn {
 public:
  RidgeFoldIn(const ItemFactors& items, const RidgePenalties& penalties)
      : items_(items), penalties_(penalties) {}

  float fold_in(const Query& query, std::span<float> vector) const override {
    if (query.rated.empty()) return 0;
    kernels::NormalEquations equations = factorized(query.rated);
    const std::span<float> x = equations.right_side();
    equations.solve(x);
    std::copy_n(x.begin(), rank(), vector.begin());
    return penalties_.bias ? x[rank()] : 0;
  }

  // v_i · x = Σ_j (A⁻¹ v_i) · v_j (r_uj − μ − b_j)
  std::optional<Terms> terms(const Query& query, Index item) const override {
    Terms terms;
    if (query.rated.empty()) return terms;
    kernels::NormalEquations equations = factorized(query.rated);
    const std::span<float> z = equations.right_side();
    std::ranges::copy(items_.vectors.row(item), z.begin());
    if (penalties_.bias) z[rank()] = 1;
    equations.solve(z);
    for (std::size_t j = 0; j < query.rated.size(); ++j) {
      const Index other = query.rated.indices[j];
      const double influence = kernels::dot(z.first(rank()), items_.vectors.row(other)) +
                               (penalties_.bias ? z[rank()] : 0);
      terms.push_back({other, influence * (query.rated.values[j] - items_.base(other))});
    }
    return terms;
  }

 private:
  std::size_t rank() const { return items_.vectors.columns; }

  kernels::NormalEquations factorized(SparseRow rated) const {
    const std::vector<float> targets = items_.residuals(rated);
    std::vector<float> ridge(rank(), penalties_.vector.at(rated.size()));
    if (penalties_.bias) ridge.push_back(penalties_.bias->at(rated.size()));

    kernels::NormalEquations equations(ridge.size());
    equations.add({items_.vectors, rated.indices, targets, {}, penalties_.bias.has_value()});
    equations.add_ridge(ridge);
    equations.factorize();
    return equations;
  }

  ItemFactors items_;
  RidgePenalties penalties_;
};

}  // namespace

std::unique_ptr<FoldIn> ridge_fold_in(const ItemFactors& items, const RidgePenalties& penalties) {
  return std::make_unique<RidgeFoldIn>(items, penalties);
}

}  // namespace sparserec
