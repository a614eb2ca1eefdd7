#include "data/text/tf_idf.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "base/parallel.hpp"
#include "data/id_table.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

constexpr std::size_t block_rows = 2048;

TermCounts count_block(Block block, FunctionRef<void(Index, WordVisitor)> list) {
  IdTable vocabulary;
  std::vector<std::vector<Index>> rows(block.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    list(block.begin + i,
         [&](std::string_view term) { rows[i].push_back(vocabulary.insert(term)); });
  }
  const auto [terms, places] = vocabulary.sorted();
  TermCounts counted{terms, {.columns = terms.size()}};
  for (std::vector<Index>& row : rows) {
    for (Index& code : row) code = places[code];
    append_counts(row, counted.counts);
  }
  return counted;
}

}  // namespace

void append_counts(std::span<Index> columns, SparseMatrix& counts) {
  std::ranges::sort(columns);
  for (auto at = columns.begin(); at != columns.end();) {
    const auto end = std::find_if(at, columns.end(), [&](Index column) { return column != *at; });
    counts.indices.push_back(*at);
    counts.values.push_back(end - at);
    at = end;
  }
  counts.offsets.push_back(counts.entries());
  ++counts.rows;
}

// Each block has a sorted vocabulary of its own, so its rows stay sorted under the common one.
TermCounts count_terms(Index rows, FunctionRef<void(Index, WordVisitor)> list,
                       const Context& context) {
  std::vector<TermCounts> parts(block_count(rows, block_rows));
  parallel_for(
      context, rows, block_rows,
      [&](Block block) { parts[block.number] = count_block(block, list); }, "counting words");

  IdTable vocabulary;
  SparseMatrix counts{.rows = rows};
  for (TermCounts& whole : parts) {
    const TermCounts part = std::move(whole);
    std::vector<Index> codes(part.terms.size());
    for (Index term = 0; term < codes.size(); ++term)
      codes[term] = vocabulary.insert(part.terms[term]);
    for (Index row = 0; row < part.counts.rows; ++row) {
      counts.offsets.push_back(counts.entries() + part.counts.offsets[row + 1]);
    }
    for (const Index term : part.counts.indices) counts.indices.push_back(codes[term]);
    counts.values.insert(counts.values.end(), part.counts.values.begin(), part.counts.values.end());
    checkpoint(context);
  }
  const auto [terms, places] = vocabulary.sorted();
  for (Index& code : counts.indices) code = places[code];
  counts.columns = terms.size();
  return {terms, std::move(counts)};
}

void weigh_counts(SparseMatrix& counts, std::span<const float> idf, const Context& context) {
  for_each_row(counts, context, [&](Index row) {
    const Offset begin = counts.offsets[row];
    const Offset end = counts.offsets[row + 1];
    double squares = 0;
    for (Offset at = begin; at < end; ++at) {
      float& value = counts.values[at];
      value = (1 + std::log(value)) * idf[counts.indices[at]];
      squares += double{value} * value;
    }
    const double length = std::sqrt(squares);
    for (Offset at = begin; at < end; ++at) counts.values[at] /= length;
  });
}

TfIdf tf_idf(TermCounts counted, const Context& context) {
  const auto weigh = [&](Index count) -> float {
    return std::log((counted.counts.rows + 1.0) / count);
  };
  std::vector<float> idf = mapped(column_sizes(counted.counts, context), weigh);
  weigh_counts(counted.counts, idf, context);
  return {counted.terms, std::move(idf), std::move(counted.counts)};
}

}  // namespace sparserec
