#include <fmt/format.h>

#include <optional>

#include "command.hpp"
#include "filters.hpp"
#include "sparserec/error.hpp"
#include "sparserec/requests.hpp"
#include "sparserec/similarity.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/options.hpp"

namespace sparserec::cli {
namespace {

/// Streams lists of similar items or users.
class NeighborPrinter {
 public:
  NeighborPrinter(const Call& call, bool has_titles) : call_(call), has_titles_(has_titles) {}

  void add(std::string_view id, const std::vector<Similar>& list) {
    ++lists_;
    empty_lists_ += list.empty() ? 1 : 0;
    for (const Similar& other : list) {
      const List row{other.id, other.score, other.title};
      rows().add(call_.has("all") ? joined({id}, row) : row);
    }
  }

  /// `cause` is that of an empty list.
  void finish(std::string_view cause) {
    rows().finish();
    if (empty_lists_ == 0) return;
    const std::string which =
        call_.has("all") ? fmt::format("{} of {} items", empty_lists_, lists_) : "this " + role();
    call_.notice(fmt::format("too little is known to compare {}{}", which, cause));
  }

 private:
  std::string role() const { return call_.has("user") ? "user" : "item"; }

  RowPrinter& rows() {
    if (rows_) return *rows_;
    std::vector<Column> columns{{role()}, {"score"}};
    if (call_.has("all")) columns.insert(columns.begin() + 1, {"neighbor"});
    if (has_titles_) columns.push_back({"title"});
    return rows_.emplace(call_.format(), std::move(columns));
  }

  const Call& call_;
  bool has_titles_;
  std::size_t lists_ = 0;
  std::size_t empty_lists_ = 0;
  std::optional<RowPrinter> rows_;  // Made late, so that a refusal comes before any output.
};

void refuse_options_of_items(const Call& call, const std::string& advice) {
  for (const char* option : {"all", "min-users", "only", "exclude", "where", "max-per"}) {
    if (call.has(option)) bad_call(fmt::format("--{} is for {}", option, advice));
  }
}

Model model_of(const Call& call) {
  const std::string& path = call.arguments()[0];
  if (call.arguments().size() > 1) bad_call("give one MODEL, or else DATA and --similarity");
  if (!is_model_file(path) && std::filesystem::exists(path)) {
    bad_call(path + " is not a model. To compare its ratings, give --similarity, such as cosine");
  }
  for (const Option& option : options_of_reading()) {
    if (call.has(option.name) && option.name != "encoding")
      bad_call("--" + option.name + " is for DATA, not for a MODEL");
  }
  return Model::load(path, call.context());
}

void list_similar_users(const Call& call, std::size_t count) {
  refuse_options_of_items(call, "items, not for users");
  NeighborPrinter printer(call, false);
  printer.add(call.required("user"), model_of(call).similar_users(call.required("user"), count));
  printer.finish("");
}

void list_similar_items(const Call& call, std::size_t count) {
  require_one_standard_input(call, {"only", "exclude"});
  const Model model = model_of(call);
  const Filters filters = read_filters(call, model);
  if (filters.only_for || !filters.exclude_for.empty()) {
    throw Error(ErrorCode::bad_data,
                "similar items are for no user, so lists for each user cannot apply. Give the "
                "items alone");
  }
  const SimilarOptions options{count, filters.for_all, call.integer("min-users", 0, no_index)};
  NeighborPrinter printer(call, !model.titles().empty());
  if (call.has("all")) {
    model.similar_all([&](std::string_view item, const auto& list) { printer.add(item, list); },
                      options, call.context());
  } else {
    const std::string item = find_item(model.items(), model.titles(), call.required("item"));
    printer.add(item, model.similar_items(item, options));
  }
  printer.finish(", or no neighbour passes the filters and ⟦min_users⟧");
}

void compare_ratings(const Call& call, std::size_t count) {
  refuse_options_of_items(call, "a MODEL. Train one such as item-knn:similarity=cosine");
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

  std::vector<Similar> similar;
  for (const auto& [index, score] : neighbors_of(ratings, id, options, call.context())) {
    similar.push_back(
        {std::string(ids[index]), score, std::string(titles.empty() ? "" : titles[index])});
  }
  NeighborPrinter printer(call, !titles.empty());
  printer.add(id, similar);
  printer.finish(
      ": no other shares min_overlap entries with it. To accept a single one, write as in "
      "cosine:min_overlap=1");
}

void run_similar(const Call& call) {
  const std::string role = call.exactly_one_of({"item", "user", "all"});
  const std::size_t count = call.count("count").value_or(10);
  if (call.has("similarity")) return compare_ratings(call, count);
  role == "user" ? list_similar_users(call, count) : list_similar_items(call, count);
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
                   {"all", "", "every item of a MODEL"},
                   {"count", "N", "the most to list (default: 10)"},
                   {"min-users", "N",
                    "users that a similar item must have (default: 5, or fewer on small data)"},
                   {"similarity", "SPEC", "for DATA: cosine, pearson:shrinkage=50, and so on"}}},
                 filter_options(),
                 data_options()},
      .examples = {"sparserec similar films.srec --item 'The Matrix'",
                   "sparserec similar films.srec --all --exclude sold-out.txt --format csv",
                   "sparserec similar ratings.csv --similarity pearson --user 42"},
      .run = run_similar};
}

}  // namespace sparserec::cli
