#include "sparserec/evaluate.hpp"

#include <fmt/core.h>

#include "command.hpp"
#include "data_options.hpp"
#include "evaluation_output.hpp"
#include "split_options.hpp"

namespace sparserec::cli {
namespace {

void run(const Call& call) {
  EvaluationOptions options{.models = call.texts("model"), .metrics = call.texts("metric")};
  validate(options);
  if (const auto file = call.text("candidates")) {
    options.candidates = read_candidates(*file, read_options(call).encoding, call.context());
  }
  const std::string& data = call.arguments()[0];
  const Split split = load_split(call, data);
  const Evaluation evaluation = evaluate(split, options, call.context());

  if (call.format() == Format::json) {
    Record record = evaluation_record(evaluation);
    record.insert(record.begin(), {{"split", split.spec()}, {"folds", split.size()}});
    return print_json(record);
  }
  if (call.format() == Format::csv) return print_evaluation_csv(evaluation);
  print_line(fmt::format("{}, split {}: {} test ratings in {} {}", data, split.spec(),
                         evaluation.test_ratings, split.size(),
                         split.size() == 1 ? "fold" : "folds"));
  print_line();
  print_evaluation_table(evaluation, options.models);
}

}  // namespace

Command evaluate_command() {
  return {
      .name = "evaluate",
      .arguments = {"DATA"},
      .summary = "Train models on one part of the ratings, and judge them on the rest.",
      .details =
          "Metrics of ratings are rmse and mae. Metrics of lists take a cut-off K: ndcg@K, map@K, "
          "precision@K, recall@K, hit@K, mrr@K, capped-map@K, capped-recall@K, coverage@K and "
          "novelty@K.",
      .groups = {{"Options",
                  {{"model", "SPEC", "a model to judge (default: a set that suits the data)", true},
                   {"metric", "NAME", "a metric (default: those that suit the models)", true},
                   {"candidates", "FILE",
                    "rank only these items: a line is a user and their items, or (user,item) and "
                    "the others"}}},
                 split_options(),
                 data_options()},
      .examples = {"sparserec evaluate ml-100k --split given",
                   "sparserec evaluate ratings.csv --split kfold --model svd:rank=20 --model "
                   "item-knn",
                   "sparserec evaluate train.txt --test test.txt --layout lists --metric "
                   "recall@20"},
      .run = run};
}

}  // namespace sparserec::cli
