// Named, typed, immutable arrays: what training yields and what a file holds. Since they may come
// from a file, each getter checks type and shape, and throws ErrorCode::bad_data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/matrix.hpp"
#include "sparserec/ids.hpp"
#include "sparserec/readers.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// The numbers are part of the file format.
enum class ElementType : std::uint32_t { byte = 1, u32 = 2, u64 = 3, f32 = 4, f64 = 5 };

template <class T>
constexpr ElementType element_type() {
  if constexpr (sizeof(T) == 1) {
    return ElementType::byte;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? ElementType::f32 : ElementType::f64;
  } else {
    static_assert(std::is_same_v<T, std::uint32_t> || std::is_same_v<T, std::uint64_t>);
    return sizeof(T) == 4 ? ElementType::u32 : ElementType::u64;
  }
}

struct Array {
  ElementType type = ElementType::byte;
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;

  /// As Arrays::put_number stores one.
  bool is_number() const { return type == ElementType::f64 && bytes.size() == sizeof(double); }
};

/// Copies share the arrays' memory. Views stay valid while any copy lives.
class Arrays {
 public:
  using Map = std::map<std::string, Array, std::less<>>;

  void put(const std::string& name, Array array);
  template <class T>
  void put(const std::string& name, std::span<const T> values,
           const std::shared_ptr<const void>& owner) {
    put(name, Array{element_type<T>(), std::as_bytes(values), owner});
  }
  template <class T, class Allocator>
  void put(const std::string& name, std::vector<T, Allocator> values) {
    const auto owner = std::make_shared<const std::vector<T, Allocator>>(std::move(values));
    put(name, std::span<const T>(*owner), owner);
  }
  void put(const std::string& name, Matrix matrix);
  void put(const std::string& name, SparseMatrix matrix);
  void put(const std::string& name, SparseView matrix, const std::shared_ptr<const void>& owner);
  void put(const std::string& name, const Texts& texts);
  void put_number(const std::string& name, double number);
  void put_text(const std::string& name, std::string_view text);
  /// Adds all of `others`, each as "folder/name".
  void put_folder(const std::string& folder, const Arrays& others);

  // An array of no rows may be absent: that is how a model without its users opens.
  template <class T>
  std::span<const T> vector(const std::string& name, std::optional<std::size_t> size = {}) const {
    const std::span<const std::byte> raw = bytes(name, element_type<T>(), sizeof(T), size);
    return {reinterpret_cast<const T*>(raw.data()), raw.size() / sizeof(T)};
  }
  /// Values that are all below `bound`.
  std::span<const Index> indices(const std::string& name, std::optional<std::size_t> size,
                                 std::size_t bound) const;
  MatrixView matrix(const std::string& name, std::size_t rows,
                    std::optional<std::size_t> columns = {}) const;
  SparseView sparse(const std::string& name, Index rows, Index columns,
                    const Context& context = {.threads = 1}) const;
  Texts texts(const std::string& name) const;
  double number(const std::string& name) const;
  std::string_view text(const std::string& name) const;
  Arrays folder(const std::string& name) const;

  /// Whether anything was put under this name.
  bool contains(const std::string& name) const;
  const Map& all() const { return arrays_; }
  /// The name of an array that holds a NaN or an infinity, if one does.
  std::optional<std::string> find_non_finite() const;

  /// Of the data that they come from. It sets the mode of their file, and is not among its bytes.
  Readers readers;

 private:
  std::span<const std::byte> bytes(const std::string& name, ElementType type,
                                   std::size_t element_size, std::optional<std::size_t> size) const;

  Map arrays_;
};

[[noreturn]] void fail_malformed_array(std::string_view name);

}  // namespace sparserec
