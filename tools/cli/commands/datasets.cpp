#include <cerrno>
#include <cstdio>
#include <system_error>

#include "command.hpp"
#include "output_path.hpp"
#include "sparserec/error.hpp"
#include "sparserec/generate.hpp"
#include "sparserec/output_file.hpp"
#include "sparserec/parameter.hpp"
#include "sparserec/workbench/datasets.hpp"

namespace sparserec::cli {
namespace {

/// One property of each of a set's downloads, with spaces between.
std::string of_downloads(const Dataset& dataset, std::string Download::* property) {
  std::string text;
  for (const Download& download : dataset.downloads) {
    text += (text.empty() ? "" : " ") + download.*property;
  }
  return text;
}

std::string other_urls(const Dataset& dataset) {
  std::string text;
  for (const Download& download : dataset.downloads) {
    for (const std::string& url : download.other_urls) text += (text.empty() ? "" : " ") + url;
  }
  return text;
}

void list(const Call& call) {
  std::vector<Column> columns{{"name"}, {"cached"}, {"summary"}};
  const bool is_brief = call.format() == Format::table;
  if (!is_brief)
    columns.insert(columns.end(), {{"url"}, {"md5"}, {"citation"}, {"terms"}, {"other_urls"}});
  RowPrinter rows(call.format(), columns);
  for (const Dataset& dataset : catalogue()) {
    rows.add({dataset.name, is_cached(dataset), dataset.summary,
              of_downloads(dataset, &Download::url), of_downloads(dataset, &Download::md5),
              dataset.citation, dataset.terms, other_urls(dataset)});
  }
  rows.finish();
}

void fetch(const Call& call) {
  const std::string& name = call.arguments()[0];
  const Dataset* const dataset = find_dataset(name);
  if (dataset == nullptr) {
    bad_call("unknown data set '" + name + "'." + did_you_mean(name, names_of(catalogue())) +
             " 'sparserec datasets list' shows them.");
  }
  print_record(call.format(), {{"name", dataset->name},
                               {"folder", fetch_once(*dataset, call.context()).string()},
                               {"citation", dataset->citation},
                               {"terms", dataset->terms}});
}

SyntheticShape requested_shape(const Call& call) {
  constexpr std::uint64_t most = SyntheticShape::max_ratings;
  call.required("ratings");
  const SyntheticShape shape{
      .ratings = call.integer("ratings", 1, most).value_or(0),
      .users = static_cast<Index>(call.integer("users", 1, most).value_or(0)),
      .items = static_cast<Index>(call.integer("items", 1, SyntheticShape::max_items).value_or(0)),
      .is_log = call.has("log")};
  return shape.resolved();
}

void write_to_standard_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size()) return;
  throw Error(ErrorCode::io, "cannot write the ratings: " + std::generic_category().message(errno));
}

void generate(const Call& call) {
  const SyntheticShape shape = requested_shape(call);
  const std::string output = call.required("output");
  if (output == "-") return generate_csv(shape, write_to_standard_output, call.context());
  OutputFile file(output, {"a file of generated ratings", is_generated_csv, call.context().force});
  generate_csv(shape, [&](std::string_view text) { file.write(text); }, call.context());
  file.commit();
  print_written(call, {{"output", output},
                       {"ratings", shape.ratings},
                       {"users", shape.users},
                       {"items", shape.items}});
}

}  // namespace

Command datasets_list_command() {
  return {.name = "datasets list",
          .summary = "List the data sets that can be downloaded.",
          .details =
              "CSV and JSON add each one's address, checksum, citation and terms. The "
              "variable SPARSEREC_CATALOGUE may name a file of further sets.",
          .examples = {"sparserec datasets list", "sparserec datasets list --format json"},
          .run = list};
}

Command datasets_fetch_command() {
  return {.name = "datasets fetch",
          .arguments = {"NAME"},
          .summary = "Download a data set, once, and verify it.",
          .details =
              "It goes into $XDG_CACHE_HOME/sparserec, or else ~/.cache/sparserec. Any "
              "command that is given NAME as its DATA does the same. The variable "
              "SPARSEREC_MIRROR may give a base URL to download from instead.",
          .examples = {"sparserec datasets fetch ml-100k",
                       "SPARSEREC_MIRROR=file:///mnt/mirror sparserec datasets fetch ml-1m"},
          .run = fetch};
}

Command datasets_generate_command() {
  return {
      .name = "datasets generate",
      .summary = "Write synthetic ratings in the shape of MovieLens, or a log.",
      .details =
          "Ratings run from 1 to 5. Popularity and activity follow power laws, and latent "
          "tastes decide what each user rates and how. The same --seed gives the same bytes.",
      .groups = {{"Generating",
                  {{"ratings", "N", "how many to write, up to a billion"},
                   {"output", "FILE", "the CSV file to write, or - for standard output"},
                   force_option(),
                   {"log", "",
                    "write a shop's log instead, with repeats, and items that rise and fade"},
                   {"users", "N",
                    "how many users (default: 1,000 at 100,000 ratings, 480,000 at 100 million)"},
                   {"items", "N",
                    "how many items (default: 1,700 at 100,000 ratings, 18,000 at 100 million)"}}}},
      .examples = {"sparserec datasets generate --ratings 1000000 --output ratings.csv",
                   "sparserec datasets generate --ratings 100000 --output - | sparserec inspect -"},
      .run = generate};
}

}  // namespace sparserec::cli
