// What most unit tests need.
#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"
#include "sparserec/error.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec::testing {

using Dense = std::vector<std::vector<double>>;

/// The entries that are not 0.
SparseMatrix to_sparse(const Dense& dense);
Dense to_dense(SparseView matrix);

/// Whole values from 1 to 5, in about `density` of the cells.
SparseMatrix random_sparse(Index rows, Index columns, double density, std::uint64_t seed);

/// Checks that `action` throws an Error with this code, whose message holds each of `words`.
void check_error(FunctionRef<void()> action, ErrorCode code,
                 const std::vector<std::string_view>& words = {});

std::string read_file(const std::filesystem::path& path);

/// A new folder that goes when this does.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace sparserec::testing
