#include "command.hpp"
#include "job.hpp"
#include "output_path.hpp"
#include "sparserec/model.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/options.hpp"

namespace sparserec::cli {
namespace {

void add_validation(const Validation& check, Record& record) {
  record.insert(record.end(), {{"validation_metric", check.metric},
                               {"validation_users", check.users},
                               {"validation_auto", check.value}});
  if (check.trending) record.emplace_back("validation_trending", *check.trending);
  record.emplace_back("validation_popular", check.popular);
}

void run_train(const Call& call) {
  const std::string output = output_path(call);
  const std::optional<std::string> spec = call.text("model");
  ReadOptions options = to_read_options(call);
  options.keep_unrated_items = scores_unrated_items(spec.value_or("auto"));
  if (spec) require_cluster_support(*spec, call.context());
  if (is_root_rank()) Model::check_destination(output, call.context());

  const Context& context = call.context();
  const Ratings ratings = load_ratings(call.data(), options, context);
  const Model model = spec ? fit(*spec, ratings, context) : fit(ratings, context);
  model.save(output, {.histories = !call.has("no-histories")}, context);
  Record record{{"model", model.spec()},
                {"users", job_total(ratings.users().size())},
                {"items", ratings.items().size()},
                {"ratings", job_total(ratings.size())},
                {"output", output}};
  if (const std::optional<Validation> check = model.validation()) add_validation(*check, record);
  print_written(call, record);
}

}  // namespace

Command train_command() {
  return {.name = "train",
          .arguments = {"DATA..."},
          .summary = "Fit a model to all the data, and save it.",
          .details =
              "The file is all that predict, recommend and similar need. It holds the users' "
              "histories, so guard it as you do the data, or give --no-histories.",
          .groups = {{"Training",
                      {{"model", "SPEC", "the model (default: auto)"},
                       {"output", "FILE", "where to save it"},
                       force_option(),
                       {"no-histories", "", "save nothing of any user; --history still works"}}},
                     data_options()},
          .examples = {"sparserec train ratings.csv --items movies.csv --output films.srec",
                       "sparserec train ratings.csv --model pure-svd:rank=40 --output films.srec"},
          .run = run_train};
}

}  // namespace sparserec::cli
