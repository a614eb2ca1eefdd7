// Dense matrices of floats, by rows. Each row is padded with zeros to whole cache lines, so kernels
// need no tail loops. Whoever writes a row leaves its padding zero.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "base/buffer.hpp"
#include "base/large_vector.hpp"

namespace sparserec {

inline constexpr std::size_t line_floats = alignment / sizeof(float);

constexpr std::size_t padded(std::size_t columns) {
  return (columns + line_floats - 1) / line_floats * line_floats;
}

template <class Value>
struct MatrixSpan {
  Value* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = 0;

  /// Row r with its padding, as the kernels take it.
  std::span<Value> row(std::size_t r) const { return {data + r * stride, padded(columns)}; }
  Value& operator()(std::size_t r, std::size_t c) const { return data[r * stride + c]; }
  MatrixSpan row_range(std::size_t begin, std::size_t end) const {
    return {data + begin * stride, end - begin, columns, stride};
  }
  /// For the kernels, both must be multiples of 16, unless `end` is the last.
  MatrixSpan column_range(std::size_t begin, std::size_t end) const {
    return {data + begin, rows, end - begin, stride};
  }
  operator MatrixSpan<const Value>() const
    requires(!std::is_const_v<Value>)
  {
    return {data, rows, columns, stride};
  }
};

using MatrixView = MatrixSpan<const float>;
using MatrixRef = MatrixSpan<float>;

template <class Value>
class BasicMatrix {
 public:
  BasicMatrix() = default;
  /// All zeros.
  BasicMatrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), values_(rows * padded(columns)) {}
  /// The same, for one that may be large.
  BasicMatrix(std::size_t rows, std::size_t columns, const Context& context)
      : rows_(rows), columns_(columns) {
    resize_large(values_, rows * padded(columns), context);
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

  MatrixSpan<const Value> view() const {
    return {values_.data(), rows_, columns_, padded(columns_)};
  }
  MatrixSpan<Value> ref() { return {values_.data(), rows_, columns_, padded(columns_)}; }
  operator MatrixSpan<const Value>() const { return view(); }
  operator MatrixSpan<Value>() { return ref(); }

  std::span<const Value> row(std::size_t r) const { return view().row(r); }
  std::span<Value> row(std::size_t r) { return ref().row(r); }
  Value operator()(std::size_t r, std::size_t c) const { return view()(r, c); }
  Value& operator()(std::size_t r, std::size_t c) { return ref()(r, c); }

  Buffer<Value> release() && { return std::move(values_); }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Buffer<Value> values_;
};

using Matrix = BasicMatrix<float>;

}  // namespace sparserec
