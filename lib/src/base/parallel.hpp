// Parallel loops. Work is cut into blocks by its size alone, and sums are taken in block order, so
// no result depends on the number of threads.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// The iterations [begin, end) of a loop.
struct Block {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t number = 0;  ///< Its place among the loop's blocks.
  std::size_t worker = 0;  ///< The thread that runs it: for scratch space, never for results.

  std::size_t size() const { return end - begin; }
};

constexpr std::size_t block_count(std::size_t count, std::size_t grain) {
  return (count + grain - 1) / grain;
}

/// The threads that a loop started here would use: one, inside another of our loops.
std::size_t worker_count(const Context& context);

/// Runs `body` on blocks of `grain` iterations, polling for cancellation between them. If several
/// throw, the first block's exception is the one that leaves. A named `task` reports its progress.
void parallel_for(const Context& context, std::size_t count, std::size_t grain,
                  FunctionRef<void(Block)> body, std::string_view task = {});

/// The sum of `body` over the blocks. T needs +=.
template <class T, class Body>
T parallel_sum(const Context& context, std::size_t count, std::size_t grain, const Body& body) {
  std::vector<T> parts(block_count(count, grain));
  parallel_for(context, count, grain, [&](Block block) { parts[block.number] = body(block); });
  T total{};
  for (const T& part : parts) total += part;
  return total;
}

/// Scratch space for each thread of a loop, made when that thread first asks for it.
template <class T>
class PerWorker {
 public:
  explicit PerWorker(const Context& context) : slots_(worker_count(context)) {}

  template <class... Arguments>
  T& get(Block block, const Arguments&... arguments) {
    std::optional<T>& value = slots_[block.worker].value;
    return value ? *value : value.emplace(arguments...);
  }

 private:
  struct alignas(64) Slot {
    std::optional<T> value;
  };
  std::vector<Slot> slots_;
};

/// Throws if the caller has cancelled, and otherwise reports progress. Not for use inside a loop.
void checkpoint(const Context& context, const Progress& progress = {});

}  // namespace sparserec
