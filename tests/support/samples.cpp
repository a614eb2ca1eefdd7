#include "support/samples.hpp"

#include "data/reindex.hpp"
#include "recommend/models/table.hpp"
#include "sparserec/generate.hpp"

namespace sparserec::testing {
namespace {

SparseMatrix copy_of(SparseView matrix) {
  return {matrix.rows,
          matrix.columns,
          {matrix.offsets.begin(), matrix.offsets.end()},
          {matrix.indices.begin(), matrix.indices.end()},
          {matrix.values.begin(), matrix.values.end()}};
}

std::vector<Ranked> unseen_list(const FittedModel& model, const Query& query, std::size_t count) {
  const ListRequest request{query, {.seen = query.seen.indices}};
  return model.recommend({&request, 1}, count).front();
}

}  // namespace

Ratings ratings_of(SparseMatrix matrix, const ValueOptions& options) {
  const Ratings plain = Ratings::from_csr(std::move(matrix), options);
  std::vector<std::string> titles;
  std::vector<std::string> genres;
  for (Index item = 0; item < plain.items().size(); ++item) {
    titles.push_back("Film " + std::to_string(item));
    genres.push_back("genre" + std::to_string(item % 4));
  }
  return Ratings(
      {.users = plain.users(),
       .items = plain.items(),
       .merged = plain.events(),
       .interpretation = plain.interpretation(),
       .metadata = {{{"title", false, Texts(titles)}, {"genres", true, Texts(genres)}}}});
}

Ratings widen(const Ratings& ratings, const Ids& users, const Ids& items) {
  const std::vector<std::uint8_t> all(ratings.events().size(), 1);
  Log log{ratings.users(), ratings.items(), select_events(ratings.events(), all, {}),
          ratings.interpretation().feedback, ratings.metadata()};
  widen(log, users, items);
  return make_ratings(std::move(log), ratings.contents().options, {});
}

const Ratings& sample_ratings() {
  static const Ratings sample =
      ratings_of(copy_of(generate_ratings({.ratings = 6000, .users = 200, .items = 120}).matrix()));
  return sample;
}

Ratings suited_to(const ModelDefinition& model, const Ratings& ratings) {
  if (!model.needs_order || !ratings.times().empty()) return ratings;
  Ratings::Contents contents = ratings.contents();
  contents.options.ordered = true;
  return Ratings(std::move(contents));
}

FittedModel fit_model(std::string_view spec, const Ratings& ratings, const Context& context) {
  const Recipe recipe = find_recipe(spec);
  return FittedModel::fit(
      recipe, TrainingData(suited_to(recipe.definition(), ratings), {}, context), context);
}

std::vector<Ranked> list_for(const FittedModel& model, Index user, std::size_t count) {
  QueryStorage storage;
  return unseen_list(model, model.query(user, storage), count);
}

std::vector<Ranked> list_for(const FittedModel& model, SparseRow history, std::size_t count) {
  QueryStorage storage;
  return unseen_list(model, storage.make({}, history, model.catalogue().interpretation), count);
}

TfIdf tf_idf_of(std::span<const std::vector<std::string>> rows, const Context& context) {
  const auto list = [&](Index row, WordVisitor add) {
    for (const std::string& term : rows[row]) add(term);
  };
  return tf_idf(count_terms(rows.size(), list, context), context);
}

}  // namespace sparserec::testing
