// Sums over users, of whom other processes may hold a share. Every process must make these calls in
// the same order. For one process, each gives back what it was given.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "sparserec/cluster.hpp"

namespace sparserec {

inline bool is_distributed(const Context& context) { return context.cluster != nullptr; }

/// For work on what every process holds whole, whose sums are complete as they are.
inline Context on_this_process(Context context) {
  context.cluster = nullptr;
  return context;
}

/// Completes sums over users, in place.
void all_reduce(const Context& context, std::span<double> sums);
void all_reduce(const Context& context, std::span<float> sums);
double sum_over_ranks(const Context& context, double own);

/// The values of all the processes, in their order.
template <class T>
std::vector<T> all_gather(const Context& context, std::vector<T> own) {
  if (!is_distributed(context)) return own;
  std::vector<std::vector<T>> parts(context.cluster->size());
  for (const Partners turn : context.cluster->turns()) {
    parts[turn.from] = context.cluster->exchange<T>(turn, own);
  }
  own.clear();
  for (const std::vector<T>& part : parts) own.insert(own.end(), part.begin(), part.end());
  return own;
}

/// Where this process's `count` users or entries stand among those of all.
struct Shard {
  std::uint64_t first = 0;
  std::uint64_t total = 0;
};
Shard shard_of(const Context& context, std::uint64_t count);

/// Throws ErrorCode::unsupported on a cluster. `instead` completes "Run it without mpirun, or".
void require_one_machine(const Context& context, std::string_view what, std::string_view instead);

}  // namespace sparserec
