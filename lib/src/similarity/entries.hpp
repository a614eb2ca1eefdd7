#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {

/// A matrix whose columns are to be compared. Its values may be worked out a row at a time, so that
/// they are never all held.
class Entries {
 public:
  using Values = std::function<void(SparseRow stored, float* values)>;

  Entries() = default;
  /// Borrows the matrix.
  Entries(SparseView matrix, Values values = {}) : stored_(matrix), values_(std::move(values)) {}
  /// Keeps it for only as long as it is needed.
  Entries(SparseMatrix&& matrix)
      : owned_(std::make_shared<const SparseMatrix>(std::move(matrix))), stored_(*owned_) {}

  /// Its values are not to be read.
  SparseView pattern() const { return stored_; }

  SparseRow row(Index r, std::vector<float>& scratch) const {
    const SparseRow stored = stored_.row(r);
    if (!values_) return stored;
    values_(stored, room_in(scratch, stored.size()).data());
    return {stored.indices, {scratch.data(), stored.size()}};
  }

  /// Empties this.
  SparseMatrix take_transposed(const Context& context) {
    const Entries own = std::exchange(*this, {});
    if (!own.values_) return transpose(own.stored_, context);
    std::vector<float> values = large_vector<float>(own.stored_.entries(), context);
    for_each_row(own.stored_, context, [&](Index r) {
      own.values_(own.stored_.row(r), values.data() + own.stored_.offsets[r]);
    });
    return transpose(own.stored_.with_values(values), context);
  }

 private:
  std::shared_ptr<const SparseMatrix> owned_;
  SparseView stored_;
  Values values_;
};

}  // namespace sparserec
