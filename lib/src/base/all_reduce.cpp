#include "base/all_reduce.hpp"

#include <numeric>

#include "base/fail.hpp"

namespace sparserec {

std::vector<Partners> Transport::turns() const {
  std::vector<Partners> all(size());
  for (int step = 0; step < size(); ++step) {
    all[step] = {(number() + step) % size(), (number() + size() - step) % size()};
  }
  return all;
}

void all_reduce(const Context& context, std::span<double> sums) {
  if (is_distributed(context)) context.cluster->sum(sums);
}

void all_reduce(const Context& context, std::span<float> sums) {
  if (is_distributed(context)) context.cluster->sum(sums);
}

double sum_over_ranks(const Context& context, double own) {
  all_reduce(context, {&own, 1});
  return own;
}

Shard shard_of(const Context& context, std::uint64_t count) {
  if (!is_distributed(context)) return {0, count};
  std::vector<double> counts(context.cluster->size());
  counts[context.cluster->number()] = count;
  all_reduce(context, counts);
  const auto before = [&](int rank) {
    return static_cast<std::uint64_t>(std::reduce(counts.begin(), counts.begin() + rank));
  };
  return {before(context.cluster->number()), before(context.cluster->size())};
}

void require_one_machine(const Context& context, std::string_view what, std::string_view instead) {
  if (!is_distributed(context)) return;
  fail(ErrorCode::unsupported, "{} runs on one machine. Run it without mpirun, or {}", what,
       instead);
}

}  // namespace sparserec
