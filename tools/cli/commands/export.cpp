#include "sparserec/workbench/export.hpp"

#include "command.hpp"
#include "output_path.hpp"

namespace sparserec::cli {
namespace {

void run_export(const Call& call) {
  const std::string folder = call.required("output");
  const auto count = call.count("count");
  const Model model = Model::load(call.arguments()[0], call.context());
  const std::vector<ExportedFile> files = export_tables(model, folder, count, call.context());
  RowPrinter rows(call.format(), {{"file"}, {"rows"}});
  for (const ExportedFile& file : files) rows.add({file.path.string(), file.rows});
  rows.finish();
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .arguments = {"MODEL"},
          .summary = "Write a model's factors, biases, neighbours and rules as CSV.",
          .details = "Each table is a file in the folder, with the ids of its users or items.",
          .groups = {{"Exporting",
                      {{"output", "DIR", "the folder to write in"},
                       force_option(),
                       {"count", "N",
                        "neighbours of each item (default: all that are stored; 100 of a dense "
                        "table)"}}}},
          .examples = {"sparserec export films.srec --output films"},
          .run = run_export};
}

}  // namespace sparserec::cli
