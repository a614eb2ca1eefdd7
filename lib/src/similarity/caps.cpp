#include "similarity/caps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "base/random.hpp"
#include "linalg/csr.hpp"

namespace sparserec {

std::size_t outlier_cap(std::span<const Index> sizes) {
  constexpr Index always_cheap = 10'000;
  // Long rows have no say in the bar, or enough of them would lift it over themselves.
  double entries = 0;
  for (const Index size : sizes) entries += size <= always_cheap ? size : 0;
  const double bar = std::max<double>(always_cheap, 20 * std::sqrt(entries));

  std::size_t long_rows = 0;
  double long_pairs = 0;
  double other_pairs = 0;
  double cap = std::max(1000.0, std::sqrt(entries));
  for (const double size : sizes) {
    long_rows += size > bar;
    (size > bar ? long_pairs : other_pairs) += size * size;
    if (size <= bar) cap = std::max(cap, size);
  }
  const bool are_outliers = long_rows <= 1 + sizes.size() / 20 && long_pairs > 4 * other_pairs;
  return are_outliers ? static_cast<std::size_t>(cap) : 0;
}

void report_cap(std::span<const Index> sizes, std::size_t cap, Between rows, const Ids& ids,
                std::string_view task, std::string_view remedy, const Context& context) {
  const auto count = std::ranges::count_if(sizes, [&](Index size) { return size > cap; });
  if (cap == 0 || count == 0) return;
  const Index longest = std::ranges::max_element(sizes) - sizes.begin();
  const auto [row, column] =
      rows == Between::users ? std::pair("user", "item") : std::pair("item", "user");
  context.notify(
      fmt::format("{0} samples {1} {2}s of each {3} that has more. Such {3}s: {4}; the largest is "
                  "'{5}', with {6}. To use them whole, give {7}",
                  task, cap, column, row, count, ids[longest], sizes[longest], remedy));
}

SparseRow RowSampler::operator()(SparseRow row) {
  if (cap_ == 0 || row.size() <= cap_) return row;
  std::vector<std::uint64_t> hashes(row.size());
  std::ranges::transform(row.indices, hashes.begin(), scramble);
  std::ranges::nth_element(hashes, hashes.begin() + cap_);
  indices_.clear();
  values_.clear();
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (scramble(row.indices[i]) >= hashes[cap_]) continue;
    indices_.push_back(row.indices[i]);
    values_.push_back(row.values[i]);
  }
  return {indices_, values_};
}

SparseMatrix cap_rows(SparseMatrix matrix, std::size_t cap) {
  if (cap == 0) return matrix;
  RowSampler sample(cap);
  Offset end = 0;
  for (Index r = 0; r < matrix.rows; ++r) {
    const SparseRow row = sample(matrix.row(r));
    matrix.offsets[r] = end;
    for (std::size_t i = 0; i < row.size(); ++i, ++end) {
      matrix.indices[end] = row.indices[i];
      matrix.values[end] = row.values[i];
    }
  }
  matrix.offsets.back() = end;
  matrix.indices.resize(end);
  matrix.values.resize(end);
  return matrix;
}

Entries cap_entries(Entries entries, std::size_t cap) {
  if (cap == 0) return entries;
  SparseMatrix capped{entries.pattern().rows, entries.pattern().columns};
  RowSampler sample(cap);
  std::vector<float> scratch;
  for (Index r = 0; r < capped.rows; ++r) append_row(capped, sample(entries.row(r, scratch)));
  return capped;
}

SparseMatrix cap_columns(SparseMatrix matrix, std::size_t cap, const Context& context) {
  if (cap == 0) return matrix;
  matrix = transpose(matrix, context);
  return transpose(cap_rows(std::move(matrix), cap), context);
}

}  // namespace sparserec
