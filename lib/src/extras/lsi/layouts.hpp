#pragma once

#include <optional>
#include <string_view>

#include "sparserec/lsi.hpp"

namespace sparserec {

/// The documents in one file's text. `source` is for messages.
Documents split_documents(std::string_view text, std::optional<DocumentLayout> layout,
                          std::string_view source);

}  // namespace sparserec
