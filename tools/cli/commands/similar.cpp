
#include "command.hpp"
#include "sparserec/requests.hpp"
#include "sparserec/similarity.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/options.hpp"

namespace sparserec::cli {
namespace {

struct Answer {
  std::vector<Similar> similar;
  bool has_titles = false;
};

Answer ask_model(const Call& call, std::size_t count) {
  const std::string& path = call.arguments()[0];
  if (call.arguments().size() > 1) bad_call("give one MODEL, or else DATA and --similarity");
  if (!is_model_file(path) && std::filesystem::exists(path)) {
    bad_call(path + " is not a model. To compare its ratings, give --similarity, such as cosine");
  }
  for (const Option& option : options_of_reading()) {
    if (call.has(option.name)) bad_call("--" + option.name + " is for DATA, not for a MODEL");
  }
  const Model model = Model::load(path, call.context());
  if (call.has("user")) return {model.similar_users(call.required("user"), count)};
  const std::string item = find_item(model.items(), model.titles(), call.required("item"));
  return {model.similar_items(item, count), !model.titles().empty()};
}

Answer compare_ratings(const Call& call, std::size_t count) {
  const bool of_users = call.has("user");
  const SimilarityOptions options{of_users ? Between::users : Between::items,
                                  resolve_similarity(call.required("similarity")), count};
  if (is_model_file(call.arguments()[0])) {
    bad_call("--similarity is for a file of ratings; a model has its own notion");
  }
  const Ratings ratings = load_ratings(call.data(), to_read_options(call), call.context());
  const Ids& ids = of_users ? ratings.users() : ratings.items();
  const Texts titles = of_users ? Texts() : ratings.metadata().titles();
  const std::string id =
      of_users ? call.required("user") : find_item(ids, titles, call.required("item"));

  Answer answer{.has_titles = !titles.empty()};
  for (const auto& [index, score] : neighbors_of(ratings, id, options, call.context())) {
    answer.similar.push_back(
        {std::string(ids[index]), score, std::string(titles.empty() ? "" : titles[index])});
  }
  return answer;
}

void run_similar(const Call& call) {
  const std::string role = call.exactly_one_of({"item", "user"});
  const std::size_t count = call.count("count").value_or(10);
  const Answer answer =
      call.has("similarity") ? compare_ratings(call, count) : ask_model(call, count);

  std::vector<Column> columns{{role}, {"score"}};
  if (answer.has_titles) columns.push_back({"title"});
  RowPrinter rows(call.format(), columns);
  for (const Similar& other : answer.similar) rows.add({other.id, other.score, other.title});
  rows.finish();
  if (!answer.similar.empty()) return;
  call.notice("too little is known to compare this " + role +
              (call.has("similarity") ? ": no other shares min_overlap entries with it. To accept "
                                        "a single one, write as in cosine:min_overlap=1"
                                      : ""));
}

}  // namespace

Command similar_command() {
  return {
      .name = "similar",
      .arguments = {"MODEL|DATA..."},
      .summary = "List the items or users most like a given one.",
      .details =
          "A model compares by its factors or its weights. With --similarity the ratings "
          "themselves are compared, and no model is needed.",
      .groups = {{"The list",
                  {{"item", "ID", "an item's id or title"},
                   {"user", "ID", "a user's id"},
                   {"count", "N", "the most to list (default: 10)"},
                   {"similarity", "SPEC", "for DATA: cosine, pearson:shrinkage=50, and so on"}}},
                 data_options()},
      .examples = {"sparserec similar films.srec --item 'The Matrix'",
                   "sparserec similar ratings.csv --similarity pearson --user 42"},
      .run = run_similar};
}

}  // namespace sparserec::cli
