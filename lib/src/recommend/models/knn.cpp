#include "recommend/models/knn.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "linalg/csr.hpp"
#include "recommend/outliers.hpp"

namespace sparserec {
namespace {

using Kind = Measure::Kind;

constexpr double list_damping = 0.5;

Measure main_measure(const Settings& settings) {
  Measure measure = Measure::parse(settings.text("similarity"));
  measure.support.shrinkage = settings.real("shrinkage");
  measure.support.min_overlap = settings.real("min_overlap");
  measure.damping = settings.real("damping");
  return measure;
}

Measure list_measure(const Settings& settings) {
  std::string_view spec = settings.text("list_similarity");
  if (spec == "same") return main_measure(settings);
  if (spec.starts_with('[') && spec.ends_with(']')) spec = spec.substr(1, spec.size() - 2);
  return Measure::parse(spec);
}

/// The main parameters shape the lists.
void resolve_implicit(Settings& settings, const KnnDefaults& defaults) {
  settings.resolve("shrinkage", defaults.list_shrinkage);
  settings.resolve("damping", list_damping);
  settings.resolve("neighbors",
                   settings.is_auto("stored") ? defaults.list_neighbors : settings.real("stored"));
  settings.resolve("stored", settings.real("neighbors"));
  settings.resolve("reg", 0);
  settings.resolve("list_similarity", "same");
  settings.resolve("list_neighbors", 0);
}

/// The main parameters shape the ratings. Lists take the same measure if it can compare likes.
void resolve_explicit(Settings& settings, const KnnDefaults& defaults) {
  settings.resolve("shrinkage", 30);
  settings.resolve("damping", 0);
  settings.resolve("neighbors", defaults.neighbors);
  settings.resolve("stored", std::max(defaults.stored, settings.real("neighbors")));
  settings.resolve("reg", settings.text("center") == "raw" ? 0 : 0.1);

  const std::string& chosen = settings.text("similarity");
  const std::string name = Measure::parse(chosen).sees_whole_rows() ? chosen : "cosine";
  const std::string damping = name == "jaccard" ? "" : fmt::format(",damping={}", list_damping);
  settings.resolve("list_similarity", fmt::format("[{}:shrinkage={},min_overlap=1{}]", name,
                                                  defaults.list_shrinkage, damping));
  settings.resolve("list_neighbors", defaults.list_neighbors);
}

std::vector<float> item_means(const TrainingData& data, double mean) {
  const std::vector<double> sums = sum_by_column(data.rated().matrix(), data.context());
  const std::vector<Index>& counts = data.rated_counts().by_item;
  std::vector<float> means(sums.size());
  for (Index item = 0; item < sums.size(); ++item) {
    if (counts[item] > 0) means[item] = static_cast<float>(sums[item] / counts[item] - mean);
  }
  return means;
}

decltype(KnnLists::weight) count_weight(const std::string& counts) {
  if (counts == "ignore") return [](float /*count*/) { return 1.0F; };
  if (counts == "log") return [](float count) { return std::log2(1 + std::abs(count)); };
  return [](float count) { return count; };
}

}  // namespace

std::vector<Parameter> knn_parameters() {
  return {
      {.name = "similarity",
       .domain = one_of(similarity_names()),
       .default_value = "cosine",
       .help = "how two items, or two users, are compared"},
      {.name = "shrinkage",
       .domain = reals(0, 1e9),
       .default_value = "auto",
       .search = log_range(1, 1000),
       .help = "a similarity from n shared entries is multiplied by n / (n + shrinkage)"},
      {.name = "min_overlap",
       .domain = integers(1, 1e9),
       .default_value = "1",
       .help = "the fewest entries that neighbours share"},
      {.name = "damping",
       .domain = reals(0, 2),
       .default_value = "auto",
       .help = "in cosine, tfidf and bm25, a shared user or item with c entries weighs c^-damping"},
      {.name = "neighbors",
       .domain = integers(1, 1e9),
       .default_value = "auto",
       .search = log_range(10, 500),
       .help = "neighbours used in one prediction"},
      stored_parameter("auto", {},
                       "neighbours kept for each item or user, from which predictions choose"),
      {.name = "center",
       .domain = one_of({"raw", "mean", "baseline"}),
       .default_value = "baseline",
       .help = "what is taken from ratings before they are averaged"},
      {.name = "reg",
       .domain = reals(0),
       .default_value = "auto",
       .search = log_range(0.001, 1),
       .help = "the similarity of an imagined neighbour whose rating is the centre"},
      {.name = "counts",
       .domain = one_of({"ignore", "log", "raw"}),
       .default_value = "log",
       .help = "how implicit counts enter the measure"},
      {.name = "list_similarity",
       .default_value = "auto",
       .help = "the measure for lists, as [SPEC]; or same, as on implicit data"},
      {.name = "list_neighbors",
       .domain = integers(0, 1e9),
       .default_value = "auto",
       .help = "neighbours summed in lists; or 0, as on implicit data, to follow neighbors"},
      learn_parameter("liked"),
      max_history_parameter()};
}

void resolve_knn(Settings& settings, const TrainingData& data, const KnnDefaults& defaults) {
  if (data.interpretation().is_explicit()) {
    resolve_explicit(settings, defaults);
  } else {
    resolve_implicit(settings, defaults);
  }
  list_measure(settings);  // A bad SPEC stops the fit even where no list is wanted.
}

// Raw ratings are centred on the overall mean, which cancels in a weighted mean.
Arrays fit_knn_center(const Settings& settings, const TrainingData& data, Between between,
                      const Context& context) {
  const std::string& kind = settings.text("center");
  Biases center = kind == "baseline"
                      ? data.biases()
                      : zero_biases(data.rated().matrix(), {.user_reg = no_user_bias}, context);
  if (kind == "mean" && between == Between::items) center.items = item_means(data, center.mean);
  if (kind == "mean" && between == Between::users) center.user_reg = 0;
  Arrays arrays;
  Baseline::store(center, arrays);
  return arrays;
}

KnnRatings::KnnRatings(const Settings& settings, const Baseline& center)
    : measure(main_measure(settings)),
      compares_deviations(settings.text("center") != "raw" &&
                          (measure.kind == Kind::cosine || measure.kind == Kind::overlap_cosine)),
      stored(settings.integer("stored")),
      mean{center, settings.integer("neighbors"), settings.real("reg")} {}

std::vector<float> KnnRatings::deviations(SparseView ratings, const Context& context) const {
  std::vector<float> result = large_vector<float>(ratings.entries(), context);
  for_each_row(ratings, context, [&](Index user) {
    mean.deviations(ratings.row(user), result.data() + ratings.offsets[user]);
  });
  return result;
}

KnnLists::KnnLists(const Settings& settings)
    : measure(list_measure(settings)),
      neighbors(settings.integer("list_neighbors")),
      weight(count_weight(settings.text("counts"))) {
  if (neighbors == 0)
    neighbors = std::min(settings.integer("neighbors"), settings.integer("stored"));
}

}  // namespace sparserec
