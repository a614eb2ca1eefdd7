#include "command.hpp"
#include "job.hpp"
#include "output_path.hpp"
#include "sparserec/model.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/options.hpp"

namespace sparserec::cli {
namespace {

void run_train(const Call& call) {
  const std::string output = output_path(call);
  const std::optional<std::string> spec = call.text("model");
  ReadOptions options = to_read_options(call);
  options.keep_unrated_items = spec && scores_unrated_items(*spec);
  if (spec) require_cluster_support(*spec, call.context());
  if (!spec && job_cluster() != nullptr) bad_call("under mpirun, give a --model such as ials");
  if (is_root_rank()) Model::check_destination(output, call.context());

  const Context& context = call.context();
  const Ratings ratings = load_ratings(call.data(), options, context);
  const Model model = fit(spec ? *spec : default_model(ratings, context), ratings, context);
  model.save(output, {.histories = !call.has("no-histories")}, context);
  print_written(call, {{"model", model.spec()},
                       {"users", job_total(ratings.users().size())},
                       {"items", ratings.items().size()},
                       {"ratings", job_total(ratings.size())},
                       {"output", output}});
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
                      {{"model", "SPEC", "the model (default: one that makes good lists here)"},
                       {"output", "FILE", "where to save it"},
                       force_option(),
                       {"no-histories", "", "save nothing of any user; --history still works"}}},
                     data_options()},
          .examples = {"sparserec train ratings.csv --items movies.csv --output films.srec",
                       "sparserec train ratings.csv --model pure-svd:rank=40 --output films.srec"},
          .run = run_train};
}

}  // namespace sparserec::cli
