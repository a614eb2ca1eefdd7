#pragma once

#include <memory>
#include <stdexcept>

#include "sparserec/message.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

enum class ErrorCode {
  invalid_argument,  ///< The call is wrong, whatever the data: a bad name, option or parameter.
  bad_data,          ///< The input is malformed or ambiguous, or does not suit the request.
  io,                ///< A file could not be read or written.
  out_of_memory,     ///< The work would not fit in `Context::memory_limit`.
  numerical,         ///< Training diverged, or a solver did not converge.
  unsupported,       ///< This model or this build cannot do what was asked.
  cancelled,         ///< `Context::cancelled` asked to stop.
};

/// The library's one exception. Its message says where, what, and what to do.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const Message& message)
      : std::runtime_error(message), code_(code), message_(std::make_shared<Message>(message)) {}

  ErrorCode code() const noexcept { return code_; }
  /// What what() says, with the options that it names.
  const Message& message() const noexcept { return *message_; }

 private:
  ErrorCode code_;
  std::shared_ptr<const Message> message_;  // Shared, so that a copy cannot throw.
};

}  // namespace sparserec
#pragma GCC visibility pop
