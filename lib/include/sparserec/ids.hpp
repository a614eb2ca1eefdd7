#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/sparse_matrix.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

/// An immutable list of strings, packed end to end. Copies share their storage.
class Texts {
 public:
  Texts() = default;
  explicit Texts(std::span<const std::string_view> texts);
  explicit Texts(std::span<const std::string> texts);
  /// Text i is bytes[ends[i - 1], ends[i]), in memory that `owner` keeps alive.
  Texts(std::span<const char> bytes, std::span<const Offset> ends,
        std::shared_ptr<const void> owner);

  Index size() const { return static_cast<Index>(ends_.size()); }
  bool empty() const { return ends_.empty(); }
  std::string_view operator[](Index i) const {
    const Offset begin = i == 0 ? 0 : ends_[i - 1];
    return {bytes_.data() + begin, ends_[i] - begin};
  }

  std::span<const char> bytes() const { return bytes_; }
  std::span<const Offset> ends() const { return ends_; }

 private:
  std::span<const char> bytes_;
  std::span<const Offset> ends_;
  std::shared_ptr<const void> owner_;
};

/// The names of rows or columns. Ids are text: "7" and "007" differ. They stand in one canonical
/// order, so that no result depends on the order of a file's lines.
class Ids {
 public:
  /// The canonical order: shorter first, then by bytes. It puts plain integers in numeric order.
  static bool before(std::string_view a, std::string_view b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  }
  /// "first", "first + 1", and so on.
  static Ids numbered(Index count, Index first);

  Ids() = default;
  /// Throws unless the texts are distinct and in canonical order.
  explicit Ids(Texts sorted);

  Index size() const { return texts_.size(); }
  std::string_view operator[](Index i) const { return texts_[i]; }
  std::optional<Index> find(std::string_view id) const;
  const Texts& texts() const { return texts_; }

 private:
  Texts texts_;
};

}  // namespace sparserec
#pragma GCC visibility pop
