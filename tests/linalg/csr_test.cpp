#include "linalg/csr.hpp"

#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("a transpose mirrors the dense matrix") {
  const SparseMatrix matrix = random_sparse(400, 300, 0.5, 1);
  const Dense dense = to_dense(matrix);
  Dense mirrored(300, std::vector<double>(400));
  for (Index r = 0; r < 400; ++r) {
    for (Index c = 0; c < 300; ++c) mirrored[c][r] = dense[r][c];
  }
  for (const int threads : {1, 7}) {
    const SparseMatrix transposed = transpose(matrix, {.threads = threads});
    validate_structure(transposed);
    CHECK(to_dense(transposed) == mirrored);
  }
}

TEST_CASE("filtering keeps the chosen entries in place") {
  const SparseMatrix matrix = to_sparse({{1, 0, 4}, {2, 0, 0}, {0, 5, 3}});
  const SparseMatrix high =
      filter_entries(matrix, {}, [&](Offset at) { return matrix.values[at] >= 3; });
  CHECK(to_dense(high) == Dense{{0, 0, 4}, {0, 0, 0}, {0, 5, 3}});
}

TEST_CASE("malformed CSR arrays are refused") {
  const auto check_refused = [](const SparseMatrix& matrix) {
    check_error([&] { validate_structure(matrix); }, ErrorCode::bad_data, {"CSR"});
  };
  check_refused({1, 3, {0, 3}, {0, 1}, {1, 1}});
  check_refused({1, 3, {0, 2}, {1, 1}, {1, 1}});
  check_refused({1, 3, {0, 2}, {1, 3}, {1, 1}});
  check_refused({1, 3, {0, 2}, {0, 1}, {1}});
}

}  // namespace sparserec::testing
