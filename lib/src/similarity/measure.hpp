#pragma once

#include <string_view>

#include "kernels/overlap.hpp"

namespace sparserec {

/// A similarity measure with its settings. docs/similarity.md defines each.
struct Measure {
  enum class Kind {
    cosine,
    overlap_cosine,
    pearson,
    spearman,
    euclidean,
    msd,
    jaccard,
    tfidf,
    bm25
  };

  Kind kind = Kind::cosine;
  kernels::Support support;
  double damping = 0;  ///< A column with c entries weighs c^−damping in sums and norms.
  double k1 = 1.2;     ///< BM25's saturation.
  double b = 0.75;     ///< BM25's correction for length.

  /// From a SPEC such as "pearson:shrinkage=50". Throws ErrorCode::invalid_argument.
  static Measure parse(std::string_view spec);

  /// Whether it is the cosine of whole rows, after some weighting.
  bool has_full_norms() const {
    return kind == Kind::cosine || kind == Kind::tfidf || kind == Kind::bm25;
  }
  bool is_correlation() const { return kind == Kind::pearson || kind == Kind::spearman; }
  /// Whether entries outside the overlap count too, so that it can compare rows of ones.
  bool sees_whole_rows() const { return has_full_norms() || kind == Kind::jaccard; }
};

}  // namespace sparserec
