#include <fmt/format.h>

#include "command.hpp"
#include "output_path.hpp"
#include "sparserec/workbench/loading.hpp"

namespace sparserec::cli {
namespace {

void run_split(const Call& call) {
  const std::string folder = call.required("output");
  const Split split = load_split(call.data(), call, call.context());
  const std::vector<WrittenPart> parts = write_split(split, folder, call.context());
  RowPrinter rows(call.format(), {{"fold"}, {"part"}, {"ratings"}, {"file"}});
  for (const WrittenPart& part : parts) {
    rows.add({part.fold, part.part, part.ratings, part.path.string()});
  }
  rows.finish();
  call.notice(fmt::format("wrote {}. To use it: sparserec evaluate {} --split given", split.spec(),
                          folder));
}

std::string describe_parameters() {
  std::string text;
  for (const SplitKind& kind : split_kinds()) {
    text += " " + kind.name + ":";
    for (const Parameter& parameter : kind.parameters) {
      text += fmt::format(" {} ({}),", parameter.name, parameter.help);
    }
    text.back() = '.';
  }
  return text;
}

}  // namespace

Command split_command() {
  return {.name = "split",
          .arguments = {"DATA..."},
          .summary = "Write training and test parts as CSV, with their original ids.",
          .details =
              "They are the parts that evaluate makes from the same --split and --seed. The "
              "splits have these parameters." +
              describe_parameters(),
          .groups = {{"Writing", {{"output", "DIR", "the folder for the parts"}, force_option()}},
                     split_options(),
                     data_options()},
          .examples = {"sparserec split ratings.csv --split kfold:folds=10 --output folds",
                       "sparserec split ratings.csv --split time:from=2018-01-01 --output parts"},
          .run = run_split};
}

}  // namespace sparserec::cli
