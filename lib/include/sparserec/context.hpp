#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "sparserec/message.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

class Transport;

struct Progress {
  std::string_view task;
  std::uint64_t done = 0;
  std::uint64_t total = 0;  ///< 0 when it is not known.
};

/// What one call may use, and how it reports. Callbacks run on the calling thread alone.
struct Context {
  /// 0 takes OpenMP's default, within any CPU quota. Results are the same, bit for bit, at any
  /// count.
  int threads = 0;
  std::uint64_t seed = 0;
  /// In bytes; 0 takes what the machine, the control group and `ulimit` allow. Larger work is
  /// refused at once.
  std::uint64_t memory_limit = 0;
  std::function<void(const Progress&)> progress;
  /// Polled between blocks of work. When it returns true, the call throws ErrorCode::cancelled.
  std::function<bool()> cancelled;
  /// Takes what is worth telling the user and stops nothing, such as how a file was read.
  std::function<void(const Message&)> notice;
  /// Lets a writer replace a file that is not of the kind that it writes.
  bool force = false;
  /// The processes that share the users: see cluster.hpp. One process leaves it null.
  Transport* cluster = nullptr;
  /// Bytes of `memory_limit` that are taken already, by the program and by data other than the
  /// call's.
  std::uint64_t memory_held = 0;

  void notify(const Message& message) const {
    if (notice) notice(message);
  }
};

}  // namespace sparserec
#pragma GCC visibility pop
