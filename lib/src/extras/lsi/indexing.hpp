#pragma once

#include <string_view>

#include "data/arrays.hpp"
#include "sparserec/lsi.hpp"

namespace sparserec {

inline constexpr std::string_view index_kind = "text index";
inline constexpr double index_version = 1;

/// The arrays of an index, as docs/lsi.md lists them.
Arrays index_documents(const Documents& documents, const LsiOptions& options,
                       const Context& context);

/// Throws unless the ids are distinct and each has a text. `role` is "documents" or "queries".
void validate(const Documents& documents, std::string_view role);

}  // namespace sparserec
