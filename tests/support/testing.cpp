#include "support/testing.hpp"

#include <cstdlib>
#include <fstream>
#include <iterator>

#include "base/random.hpp"

namespace sparserec::testing {

SparseMatrix to_sparse(const Dense& dense) {
  SparseMatrix matrix{static_cast<Index>(dense.size()), static_cast<Index>(dense.front().size())};
  for (const std::vector<double>& row : dense) {
    for (Index column = 0; column < matrix.columns; ++column) {
      if (row[column] == 0) continue;
      matrix.indices.push_back(column);
      matrix.values.push_back(static_cast<float>(row[column]));
    }
    matrix.offsets.push_back(matrix.indices.size());
  }
  return matrix;
}

Dense to_dense(SparseView matrix) {
  Dense dense(matrix.rows, std::vector<double>(matrix.columns));
  for (Index r = 0; r < matrix.rows; ++r) {
    const SparseRow row = matrix.row(r);
    for (std::size_t i = 0; i < row.size(); ++i) dense[r][row.indices[i]] = row.values[i];
  }
  return dense;
}

SparseMatrix random_sparse(Index rows, Index columns, double density, std::uint64_t seed) {
  Random random(seed, "test matrix");
  Dense dense(rows, std::vector<double>(columns));
  for (std::vector<double>& row : dense) {
    for (double& cell : row) cell = random.uniform() < density ? 1.0 + random.below(5) : 0.0;
  }
  return to_sparse(dense);
}

void check_error(FunctionRef<void()> action, ErrorCode code,
                 const std::vector<std::string_view>& words) {
  try {
    action();
    FAIL_CHECK("no error was thrown");
  } catch (const Error& error) {
    const std::string message = error.what();
    CAPTURE(message);
    CHECK(error.code() == code);
    for (const std::string_view word : words) {
      CHECK_MESSAGE(message.find(word) != std::string::npos, "missing: ", word);
    }
  }
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  REQUIRE(file.is_open());
  return {std::istreambuf_iterator<char>(file), {}};
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "sparserec-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::string& name, std::string_view bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

}  // namespace sparserec::testing
