// The prior of one side's vectors, learnt from those vectors:
//   x_r ~ N(Σ_j f_rj w_j, Λ⁻¹),   w_j ~ N(0, (λ_g Ω)⁻¹) for feature j of group g,
// with Wishart priors on Λ and Ω and Gamma priors on the λ_g, of which the first is 1.
#pragma once

#include <cstddef>
#include <vector>

#include "recommend/training/gibbs/distributions.hpp"
#include "recommend/training/gibbs/features.hpp"

namespace sparserec::gibbs {

class RowPrior {
 public:
  /// Λ⁻¹ and Ω⁻¹ start as `variance` · I, and their priors lean weakly towards half of it.
  RowPrior(Features features, std::size_t width, double variance);

  /// Row r is Σ_j f_rj w_j.
  MatrixView means() const { return means_; }
  /// Λ
  const SmallMatrix& precision() const { return precision_; }
  /// Ω
  const SmallMatrix& link_precision() const { return link_precision_; }
  /// Row j is w_j.
  MatrixView links() const { return links_; }

  /// Draws Λ, Ω and the λ_g. Here and below, the vector of a row with no features must be 0.
  void draw_precisions(MatrixView vectors, Random random, const Context& context);
  /// Draws each w_j in turn.
  void draw_links(MatrixView vectors, Overrelaxation relaxation, Random random,
                  const Context& context);

 private:
  SmallMatrix draw_precision(const SmallMatrix& scatter, double count, Random& random) const;
  /// Some columns of the links, within one cache line. `errors` are the vectors less their means.
  void draw_stripe(std::span<const double> penalties, Overrelaxation relaxation, Random random,
                   MatrixRef errors, MatrixRef links) const;

  struct Feature {
    Index number;
    Index group;
    float squares;  ///< Σ_r f_rj²
  };

  Features features_;
  std::vector<Feature> used_;  ///< Those that some row has. The others' links stay 0.
  double rows_ = 0;            ///< With features.
  double variance_;
  Matrix means_;
  Matrix links_;
  SmallMatrix precision_;
  SmallMatrix link_precision_;
  std::vector<double> group_precisions_;
};

}  // namespace sparserec::gibbs
