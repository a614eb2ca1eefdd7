// The metrics' names, and their values for one list. The definitions are trec_eval's.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace sparserec {

struct Metric {
  enum class Kind {
    rmse,
    mae,
    map,
    ndcg,
    precision,
    recall,
    hit,
    mrr,
    capped_map,
    capped_recall,
    coverage,
    novelty,
  };

  /// "rmse", "ndcg@10". Throws ErrorCode::invalid_argument.
  static Metric parse(std::string_view text);

  std::string name() const;
  /// Judges predicted ratings, and is better when lower. The others judge lists.
  bool is_error() const { return cutoff == 0; }
  bool operator==(const Metric&) const = default;

  Kind kind = Kind::rmse;
  std::size_t cutoff = 0;
};

/// For the kinds from `map` to `capped_recall`. `hits` are the ascending places, from 0, where a
/// list holds one of the user's `relevant` items, of which there is at least one.
double list_accuracy(const Metric& metric, std::span<const std::size_t> hits, std::size_t relevant);

}  // namespace sparserec
