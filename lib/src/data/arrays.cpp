#include "data/arrays.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/fail.hpp"
#include "base/sparse_structure.hpp"

namespace sparserec {
namespace {

template <class T>
bool all_finite(std::span<const T> values) {
  unsigned faults = 0;  // No early exit, so that the loop vectorises.
  for (const T value : values) faults |= !(std::abs(value) <= std::numeric_limits<T>::max());
  return faults == 0;
}

}  // namespace

void fail_malformed_array(std::string_view name) {
  fail(ErrorCode::bad_data, "the stored array '{}' is missing or malformed", name);
}

void Arrays::put(const std::string& name, Array array) { arrays_[name] = std::move(array); }

void Arrays::put(const std::string& name, Matrix matrix) {
  put(name + ".columns", std::vector<std::uint64_t>{matrix.columns()});
  put(name + ".values", std::move(matrix).release());
}

void Arrays::put(const std::string& name, SparseMatrix matrix) {
  const auto owner = std::make_shared<const SparseMatrix>(std::move(matrix));
  put(name, owner->view(), owner);
}

void Arrays::put(const std::string& name, SparseView matrix,
                 const std::shared_ptr<const void>& owner) {
  put(name + ".offsets", matrix.offsets, owner);
  put(name + ".indices", matrix.indices, owner);
  put(name + ".values", matrix.values, owner);
}

void Arrays::put(const std::string& name, const Texts& texts) {
  const auto owner = std::make_shared<const Texts>(texts);
  put(name + ".bytes", texts.bytes(), owner);
  put(name + ".ends", texts.ends(), owner);
}

void Arrays::put_number(const std::string& name, double number) {
  put(name, std::vector<double>{number});
}

void Arrays::put_text(const std::string& name, std::string_view text) {
  put(name, std::vector<char>(text.begin(), text.end()));
}

void Arrays::put_folder(const std::string& folder, const Arrays& others) {
  for (const auto& [name, array] : others.arrays_) put(fmt::format("{}/{}", folder, name), array);
}

std::span<const Index> Arrays::indices(const std::string& name, std::optional<std::size_t> size,
                                       std::size_t bound) const {
  const std::span<const Index> values = vector<Index>(name, size);
  if (!values.empty() && std::ranges::max(values) >= bound) fail_malformed_array(name);
  return values;
}

MatrixView Arrays::matrix(const std::string& name, std::size_t rows,
                          std::optional<std::size_t> columns) const {
  if (rows == 0) return {.columns = columns.value_or(0)};
  const std::uint64_t width = vector<std::uint64_t>(name + ".columns", 1)[0];
  if (width != columns.value_or(width) || width >= (1U << 31)) fail_malformed_array(name);
  return {vector<float>(name + ".values", rows * padded(width)).data(), rows, width, padded(width)};
}

SparseView Arrays::sparse(const std::string& name, Index rows, Index columns,
                          const Context& context) const {
  static constexpr Offset no_entries = 0;
  if (rows == 0) return {0, columns, {&no_entries, 1}};
  const SparseView matrix{rows, columns, vector<Offset>(name + ".offsets"),
                          vector<Index>(name + ".indices"), vector<float>(name + ".values")};
  validate_structure(matrix, context);
  return matrix;
}

Texts Arrays::texts(const std::string& name) const {
  const std::span<const char> characters = vector<char>(name + ".bytes");
  const std::span<const Offset> ends = vector<Offset>(name + ".ends");
  return {characters, ends,
          std::make_shared<const std::pair<Array, Array>>(arrays_.at(name + ".bytes"),
                                                          arrays_.at(name + ".ends"))};
}

double Arrays::number(const std::string& name) const {
  const double value = vector<double>(name, 1)[0];
  if (!std::isfinite(value)) fail_malformed_array(name);
  return value;
}

std::string_view Arrays::text(const std::string& name) const {
  const std::span<const char> characters = vector<char>(name);
  return {characters.data(), characters.size()};
}

Arrays Arrays::folder(const std::string& name) const {
  Arrays inside;
  for (const auto& [path, array] : arrays_) {
    if (path.starts_with(name + '/')) inside.put(path.substr(name.size() + 1), array);
  }
  return inside;
}

bool Arrays::contains(const std::string& name) const {
  const auto part = arrays_.lower_bound(name + '.');
  return arrays_.contains(name) || (part != arrays_.end() && part->first.starts_with(name + '.'));
}

std::optional<std::string> Arrays::find_non_finite() const {
  for (const auto& [name, array] : arrays_) {
    if (array.type == ElementType::f32 && !all_finite(vector<float>(name))) return name;
    if (array.type == ElementType::f64 && !all_finite(vector<double>(name))) return name;
  }
  return std::nullopt;
}

std::span<const std::byte> Arrays::bytes(const std::string& name, ElementType type,
                                         std::size_t element_size,
                                         std::optional<std::size_t> size) const {
  const auto found = arrays_.find(name);
  if (found == arrays_.end() && size == 0U) return {};
  if (found == arrays_.end() || found->second.type != type) fail_malformed_array(name);
  const std::span<const std::byte> raw = found->second.bytes;
  if (raw.size() % element_size != 0 || (size && raw.size() / element_size != *size)) {
    fail_malformed_array(name);
  }
  return raw;
}

}  // namespace sparserec
