// Totals over the processes of a cluster. For one process each is what it was given.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "sparserec/cluster.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// One value from each process.
std::vector<double> from_each_process(const Context& context, double own);

double over_processes(const Context& context, double own);
std::vector<Index> over_processes(const Context& context, std::vector<Index> counts);

/// Where this process's users or entries stand among those of all.
struct Stretch {
  std::uint64_t first = 0;
  std::uint64_t total = 0;
};
Stretch stretch_of(const Context& context, std::uint64_t count);

/// Shows `visit` the values of every other process, in no fixed order.
template <class T, class Visit>
void visit_other_processes(const Context& context, const std::vector<T>& own, const Visit& visit) {
  Cluster* const cluster = Cluster::of(context);
  if (cluster == nullptr) return;
  for (const Partners turn : cluster->turns()) {
    if (turn.from != cluster->number()) visit(cluster->exchange<T>(turn, own));
  }
}

/// Throws ErrorCode::unsupported on a cluster. `instead` completes "Run it without mpirun, or".
void require_one_machine(const Context& context, std::string_view what, std::string_view instead);

}  // namespace sparserec
