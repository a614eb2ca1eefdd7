#pragma once

#include <nlohmann/json.hpp>

namespace sparserec::workbench {

/// Keeps the order of keys. One kind serves every file, since each takes seconds to compile.
using Json = nlohmann::ordered_json;

}  // namespace sparserec::workbench
