// Arrays that the caller owns, in the types that data frames and sparse matrices use.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "sparserec/ids.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

using Integers = std::variant<std::span<const std::int32_t>, std::span<const std::uint32_t>,
                              std::span<const std::int64_t>, std::span<const std::uint64_t>>;
using Reals = std::variant<std::span<const float>, std::span<const double>>;
/// An integer stands for its digits: 7 is the id "7".
using IdColumn =
    std::variant<Integers, std::span<const std::string>, std::span<const std::string_view>, Texts>;

/// A table of events. Its columns are equally long, but for those that are left empty.
struct Columns {
  IdColumn users;
  IdColumn items;
  Reals values;    ///< With none, each event counts 1.
  Integers times;  ///< Seconds since 1970, or none.
};

/// Compressed sparse rows as SciPy or Eigen holds them, with a row for each user.
struct CsrArrays {
  Index columns = 0;
  Integers offsets;  ///< One more than there are rows.
  Integers indices;
  Reals values;
  /// Keeps the arrays alive. Without one, they must outlive the ratings. A model has its own copy.
  std::shared_ptr<const void> owner;
};

}  // namespace sparserec
#pragma GCC visibility pop
