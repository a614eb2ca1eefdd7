// Similar items and users, by id.
#include <utility>

#include "api/lookup.hpp"
#include "recommend/nearest.hpp"

namespace sparserec {
namespace {

std::vector<Similar> named(std::span<const Ranked> nearest, const Ids& ids, const Texts& titles) {
  std::vector<Similar> similar;
  for (const auto& [index, score, fallback] : nearest) {
    similar.push_back(
        {std::string(ids[index]), score, std::string(titles.empty() ? "" : titles[index])});
  }
  return similar;
}

std::vector<std::vector<Similar>> named_neighbors(const FittedModel& model,
                                                  std::span<const Index> items,
                                                  const SimilarOptions& options,
                                                  const Context& context) {
  std::vector<std::vector<Similar>> lists(items.size());
  const auto take = [&](std::size_t i, std::span<const Ranked> nearest) {
    lists[i] = named(nearest, model.items(), model.titles());
  };
  nearest_items(model, items, options, take, context);
  return lists;
}

}  // namespace

std::vector<Similar> Model::similar_items(std::string_view item, std::size_t count) const {
  return similar_items(item, SimilarOptions{.count = count});
}

std::vector<Similar> Model::similar_items(std::string_view item,
                                          const SimilarOptions& options) const {
  const Index known = require_id(items(), item, "item");
  return std::move(named_neighbors(*fitted_, {&known, 1}, options, calling_thread).front());
}

void Model::similar_all(const std::function<void(std::string_view, std::vector<Similar>)>& take,
                        const SimilarOptions& options, const Context& context) const {
  const auto answer = [&](std::span<const Index> some, const Context& listing) {
    auto lists = named_neighbors(*fitted_, some, options, listing);
    for (std::size_t i = 0; i < some.size(); ++i) take(items()[some[i]], std::move(lists[i]));
  };
  in_windows(*fitted_, items().size(), options.count, "comparing items", context, answer);
}

std::vector<Similar> Model::similar_users(std::string_view user, std::size_t count) const {
  return named(nearest_users(*fitted_, require_id(users(), user, "user"), count), users(), {});
}

}  // namespace sparserec
