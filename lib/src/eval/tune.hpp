#pragma once

#include <cstdint>
#include <vector>

#include "sparserec/tune.hpp"

namespace sparserec {

/// Where a search keeps its trials, so that it can go on after an interruption.
class TrialStore {
 public:
  virtual ~TrialStore() = default;

  /// The earlier trials of the search whose data and options have this hash.
  virtual std::vector<Trial> open(std::uint64_t key) = 0;
  /// Trials count from 1.
  virtual void add(std::size_t number, const Trial& trial) = 0;
  virtual void finish() = 0;
};

Tuning tune(const Split& split, const TuningOptions& options, TrialStore& store,
            const Context& context);

}  // namespace sparserec
