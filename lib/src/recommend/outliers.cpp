#include "recommend/outliers.hpp"

#include "base/all_reduce.hpp"
#include "data/gather.hpp"
#include "linalg/csr.hpp"
#include "similarity/caps.hpp"

namespace sparserec {
namespace {

std::size_t cap_named(const Settings& settings, std::string_view key) {
  return !settings.has(key) || settings.is_auto(key) ? 0 : settings.integer(key);
}

}  // namespace

Parameter max_history_parameter() {
  return {.name = "max_history",
          .domain = integers(0, 1e9),
          .default_value = "auto",
          .help = "a user with more items counts by a sample of this many; 0 takes all"};
}

Parameter max_raters_parameter() {
  return {.name = "max_raters",
          .domain = integers(0, 1e9),
          .default_value = "auto",
          .help = "an item with more users links only a sample of this many; 0 takes all"};
}

std::size_t max_history(const Settings& settings) { return cap_named(settings, "max_history"); }
std::size_t max_raters(const Settings& settings) { return cap_named(settings, "max_raters"); }

void resolve_caps(Settings& settings, const TrainingData& data) {
  if (settings.has("max_history") && settings.is_auto("max_history"))
    settings.resolve("max_history",
                     outlier_cap(all_gather(data.context(), row_sizes(data.all().matrix()))));
  if (settings.has("max_raters"))
    settings.resolve("max_raters", outlier_cap(data.all_counts().by_item));
}

void report_caps(const Settings& settings, const TrainingData& data, const Context& context) {
  const Ratings& ratings = data.all();
  if (const std::size_t cap = max_history(settings); cap > 0) {
    const SparseView matrix = ratings.matrix();
    const std::vector<Index> users =
        indices_where(matrix.rows, [&](Index user) { return matrix.row_size(user) > cap; });
    const std::vector<Index> sizes = all_gather(
        context, mapped(users, [&](Index user) -> Index { return matrix.row_size(user); }));
    const Ids ids(Texts(mapped(users, [&](Index user) { return ratings.users()[user]; })));
    report_cap(sizes, cap, Between::users, gather_ids(ids, context), settings.name(),
               settings.name() + ":max_history=0", context);
  }
  if (const std::size_t cap = max_raters(settings); cap > 0) {
    report_cap(data.all_counts().by_item, cap, Between::items, ratings.items(), settings.name(),
               settings.name() + ":max_raters=0", context);
  }
}

}  // namespace sparserec
