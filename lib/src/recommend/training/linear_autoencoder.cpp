#include "recommend/training/linear_autoencoder.hpp"

#include <cmath>

#include "linalg/csr.hpp"
#include "recommend/parameters.hpp"

namespace sparserec {

std::vector<Parameter> autoencoder_parameters() {
  return {{.name = "reg",
           .domain = reals(0.01, 1e9),
           .default_value = "auto",
           .search = log_range(1, 10000),
           .help = "penalty on the weights, as a number of users"},
          {.name = "normalize",
           .domain = true_or_false(),
           .default_value = "auto",
           .help = "false makes 0 the default of the next four; so does a reg given to ease"},
          {.name = "dropout",
           .domain = reals(0, 0.99),
           .default_value = "auto",
           .help = "adds a penalty that grows with an item's count"},
          {.name = "relaxation",
           .domain = reals(0, 1),
           .default_value = "auto",
           .help = "the most weight that an item may have on itself"},
          {.name = "item_scaling",
           .domain = reals(0, 1),
           .default_value = "auto",
           .help = "power of the items' counts that multiplies a history and divides scores"},
          {.name = "user_scaling",
           .domain = reals(0, 1),
           .default_value = "auto",
           .help = "a user weighs their count to minus this power"},
          learn_parameter("liked")};
}

void resolve_autoencoder(Settings& settings, const TrainingData& data) {
  settings.resolve("normalize", settings.is_auto("reg") ? "true" : "false");
  const double count = data.positive_counts(settings).shape.typical_count();
  const double fading = std::pow(data.mean_decay(settings), 2.0 / 3);
  if (settings.flag("normalize")) {
    settings.resolve("reg", 20 * fading);
    settings.resolve("dropout", 0.55);
    settings.resolve("relaxation", 0.1);
    // On thin data popularity is most of the evidence.
    settings.resolve("item_scaling", std::clamp(0.06 * std::log(count), 0.1, 0.2));
    settings.resolve("user_scaling", 0.3);
  }
  settings.resolve("reg", 30 * std::pow(count, 2.0 / 3) * fading);
  for (const char* key : {"dropout", "relaxation", "item_scaling", "user_scaling"})
    settings.resolve(key, 0);
}

AutoencoderScales::AutoencoderScales(Bipartite& graph, const Settings& settings,
                                     const Context& context)
    : sources_(sum_powers(graph.by_item, settings.real("item_scaling"))),
      constraint_(static_cast<float>(1 - settings.real("relaxation"))) {
  const double reg = settings.real("reg");
  const double odds = settings.real("dropout") / (1 - settings.real("dropout"));
  std::vector<float> items = sum_powers(graph.by_item, 1);
  for (Index item = 0; item < items.size(); ++item) {
    items[item] = static_cast<float>(1 / std::sqrt(reg + odds * items[item]));
    sources_[item] *= items[item];
  }
  scale(graph, sum_powers(graph.by_user, -settings.real("user_scaling") / 2), items, context);
}

}  // namespace sparserec
