#pragma once

#include <fmt/format.h>

#include <utility>

#include "sparserec/error.hpp"

namespace sparserec {

template <class... Arguments>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Arguments...> message,
                       Arguments&&... arguments) {
  throw Error(code, fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace sparserec
