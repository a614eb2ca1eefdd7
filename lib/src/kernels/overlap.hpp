// Kernels that compare one sparse row x with many rows y, column by column.
// The sums of one y lie side by side, so that a shared entry costs one vector load and store.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "sparserec/sparse_matrix.hpp"

namespace sparserec::kernels {

/// Sums run over the n columns where both rows have an entry.
enum class Formula {
  dot,          ///< Σxy. It does not count: n is 0 if the sum is, and otherwise 1.
  counted_dot,  ///< Σxy
  cosine,       ///< Σxy / √(Σx² Σy²), or 0 where that is 0 / 0
  euclidean,    ///< 1 / (1 + √Σ(x − y)²)
  msd,          ///< 1 / (1 + Σ(x − y)² / n)
};

/// The floats that each y takes in `sums`.
constexpr std::size_t sum_count(Formula formula) {
  if (formula == Formula::dot) return 1;
  return formula == Formula::cosine ? 4 : 2;
}

/// The score of a row that is no neighbour at all.
inline constexpr float no_overlap = -std::numeric_limits<float>::infinity();

/// How the size n of an overlap bears on its score.
struct Support {
  float shrinkage = 0;  ///< The score is multiplied by n / (n + shrinkage).
  float min_overlap = 1;
  float scant_score = no_overlap;  ///< For 0 < n < min_overlap.
  float bound = 1;                 ///< On the size of a score, which rounding could otherwise pass.
};

inline constexpr Support plain_product{.bound = std::numeric_limits<float>::infinity()};

/// One entry of x, and the entries of every y in the same column.
struct SparseTerm {
  float x = 0;
  SparseRow y;
};

inline constexpr std::size_t tile_rows = 32;

/// What a tile holds where a row has no entry.
constexpr float missing(Formula formula) {
  return formula == Formula::dot ? 0 : std::numeric_limits<float>::quiet_NaN();
}

/// Some columns of every y, dense: tile by tile, then column by column, then row by row.
struct Tiles {
  const float* values = nullptr;
  std::size_t columns = 0;
};

/// `x` lies within the tiles' columns, and `sums` covers whole tiles.
void add_dense_terms(Formula formula, SparseRow x, const Tiles& tiles, std::span<float> sums);

void add_sparse_terms(Formula formula, std::span<const SparseTerm> terms, std::span<float> sums);

/// Where the terms reach few of the y: writes the y of each of their entries to `rows`, and its
/// sums to `sums`. A y that comes again then has sums of 0. `blank` has zeros for the sums of every
/// y, and is left so.
void gather_sparse_terms(Formula formula, std::span<const SparseTerm> terms, float* blank,
                         Index* rows, float* sums);

// Many x against one tile of y: `sums` holds the tile's sums for the first x, then for the next.

/// Rows over at most 2¹⁶ columns, in three quarters of the bytes of a SparseView.
struct NarrowRows {
  const std::uint32_t* offsets = nullptr;
  const std::uint16_t* columns = nullptr;
  const float* values = nullptr;
};

/// The x are the first of `rows`, as many as `sums` covers.
void add_rows_to_tile(Formula formula, const NarrowRows& rows, const float* tile,
                      std::span<float> sums);

/// The terms are the entries of row `own`, which is the tile's row `lane`, each with its column.
/// The rows that come before `own` in a column gain their terms.
void add_terms_to_tile(Formula formula, std::span<const SparseTerm> terms, Index own,
                       std::size_t lane, std::span<float> sums);

/// Turns sums into scores, for whole tiles.
void score_sums(Formula formula, const Support& support, std::span<const float> sums,
                std::span<float> scores);

}  // namespace sparserec::kernels
