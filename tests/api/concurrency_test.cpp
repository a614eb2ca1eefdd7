#include <future>
#include <vector>

#include "recommend/models/table.hpp"
#include "sparserec/model.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

struct Answers {
  std::vector<Recommendations> lists;
  std::vector<Prediction> predictions;
  std::vector<std::vector<Similar>> similar;

  bool operator==(const Answers&) const = default;
};

Answers ask_everything(const Model& model) {
  Answers answers;
  const ItemFilter varied = model.compile({.max_per = {"genres=1"}});
  for (const std::string id : {"0", "5", "11", "unknown"}) {
    answers.lists.push_back(model.recommend(id, {.count = 3, .explain = true}));
    answers.lists.push_back(model.recommend(History{{id}, {"2", 4}}, {.exclude = {"3"}}));
    answers.predictions.push_back(model.score(id, "7"));
    if (model.predicts_ratings()) answers.predictions.push_back(model.predict(id, "7"));
  }
  try {
    answers.similar.push_back(model.similar_items("1", {.count = 5, .filter = varied}));
    answers.similar.push_back(model.similar_users("1", 5));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported) throw;
  }
  return answers;
}

}  // namespace

TEST_CASE("threads that share a model get the answers that one thread gets") {
  const Scratch scratch;
  const Ratings ratings = ratings_of(random_sparse(30, 24, 0.4, 1));
  for (const ModelDefinition& definition : all_models()) {
    if (!is_available(definition)) continue;
    CAPTURE(definition.name);
    const Model fitted = fit(definition.name, suited_to(definition, ratings), {.threads = 1});
    fitted.save(scratch.path() / "model");
    // The threads are the first to ask this one, in case it prepares anything on first use.
    const Model shared = Model::load(scratch.path() / "model", {.threads = 1});
    std::vector<std::future<Answers>> threads(4);
    for (auto& thread : threads) thread = std::async(std::launch::async, ask_everything, shared);
    const Answers serial = ask_everything(fitted);
    for (auto& thread : threads) CHECK(thread.get() == serial);
  }
}

}  // namespace sparserec::testing
