#include <filesystem>
#include <system_error>

#include "command.hpp"
#include "sparserec/workbench/options.hpp"
#include "sparserec/workbench/requests.hpp"

namespace sparserec::cli {
namespace {

void run_predict(const Call& call) {
  const Context& context = call.context();
  const ReadOptions options = to_read_options(call);
  const Model model = Model::load(call.arguments()[0], context);
  Context reading = context;
  if (std::error_code error; std::filesystem::is_regular_file(call.arguments()[0], error))
    reading.memory_held += std::filesystem::file_size(call.arguments()[0]);
  const std::vector<Pair> pairs = read_pairs(call.arguments()[1], options, reading);
  const std::vector<Prediction> predictions = predict_or_score(model, pairs, context);

  RowPrinter rows(call.format(), {{"user"}, {"item"}, {"score"}, {"fallback"}});
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    rows.add({pairs[i].user, pairs[i].item, predictions[i].score, predictions[i].fallback});
  }
  rows.finish();
}

/// Those that find the ids. The values are not read.
OptionGroup pair_options() {
  OptionGroup group{"Reading PAIRS", options_of_reading()};
  std::erase_if(group.options, [](const Option& option) {
    return option.name == "scale" || option.name == "liked" || option.name == "zero" ||
           option.name == "items" || option.name == "feedback";
  });
  return group;
}

}  // namespace

Command predict_command() {
  return {.name = "predict",
          .arguments = {"MODEL", "PAIRS"},
          .summary = "Predict the rating of each pair of a user and an item.",
          .details =
              "PAIRS has a user and an item on each line, and perhaps a time; a file of ratings "
              "will do, and - is "
              "standard input. The answers keep its order. A model that only ranks gives the "
              "scores of its lists.",
          .groups = {pair_options()},
          .examples = {"sparserec predict films.srec pairs.csv --format csv",
                       "echo alice,dune | sparserec predict films.srec -"},
          .run = run_predict};
}

}  // namespace sparserec::cli
