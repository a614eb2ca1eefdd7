#include <cerrno>
#include <cstdio>
#include <system_error>

#include "command.hpp"
#include "sparserec/error.hpp"
#include "sparserec/generate.hpp"
#include "sparserec/output_file.hpp"

namespace sparserec::cli {
namespace {

SyntheticShape requested_shape(const Call& call) {
  constexpr std::uint64_t most = SyntheticShape::max_ratings;
  call.required("ratings");
  const SyntheticShape shape{
      .ratings = call.integer("ratings", 1, most).value_or(0),
      .users = static_cast<Index>(call.integer("users", 1, most).value_or(0)),
      .items = static_cast<Index>(call.integer("items", 1, SyntheticShape::max_items).value_or(0))};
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
  OutputFile file(output);
  generate_csv(shape, [&](std::string_view text) { file.write(text); }, call.context());
  file.commit();
  print_record(call.format(), {{"output", output},
                               {"ratings", shape.ratings},
                               {"users", shape.users},
                               {"items", shape.items}});
}

}  // namespace

Command datasets_generate_command() {
  return {
      .name = "datasets generate",
      .summary = "Write synthetic ratings in the shape of MovieLens.",
      .details =
          "Ratings run from 1 to 5. Popularity and activity follow power laws, and latent "
          "tastes decide what each user rates and how. The same --seed gives the same bytes.",
      .groups = {{"Generating",
                  {{"ratings", "N", "how many to write, up to a billion"},
                   {"output", "FILE", "the CSV file to write, or - for standard output"},
                   {"users", "N",
                    "how many users (default: 1,000 at 100,000 ratings, 480,000 at 100 million)"},
                   {"items", "N",
                    "how many items (default: 1,700 at 100,000 ratings, 18,000 at 100 million)"}}}},
      .examples = {"sparserec datasets generate --ratings 1000000 --output ratings.csv",
                   "sparserec datasets generate --ratings 100000 --output - | sparserec inspect -"},
      .run = generate};
}

}  // namespace sparserec::cli
