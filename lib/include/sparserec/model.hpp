// Fit a model, save it, load it, and ask it. docs/serving.md is the manual.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/batch.hpp"
#include "sparserec/context.hpp"
#include "sparserec/ratings.hpp"
#include "sparserec/recommendations.hpp"

namespace sparserec {
class FittedModel;
}

#pragma GCC visibility push(default)
namespace sparserec {

struct Interaction {
  std::string item;
  /// A rating on the model's scale, a count on implicit feedback, or `unrated` for an item that was
  /// only seen. None means "liked": the top of the scale, or a count of 1.
  std::optional<float> rating = {};
  /// Either every entry of a history has one, or none has.
  std::optional<Time> time = {};
};

/// What a user who need not be in the training data has done: oldest first, unless times say
/// otherwise. Where an item comes twice, its latest rating stands, and its counts add.
using History = std::vector<Interaction>;

/// What a user has done since the model was trained.
struct UserEvents {
  std::string user;
  History events = {};
  /// True makes these the whole history, as of a new user. The name then only picks the user's own
  /// lists in ListOptions.
  bool is_new_user = false;
};

struct Pair {
  std::string user;
  std::string item;
  /// When the rating would be given: see Model::predict.
  std::optional<Time> time = {};
};

struct Similar {
  std::string id;
  float score = 0;
  std::string title;

  bool operator==(const Similar&) const = default;
};

struct SaveOptions {
  /// False leaves out the users: their ids, their histories and what was learnt of each. The file
  /// then answers histories only.
  bool histories = true;
  /// Texts of your own, by name, for Model::attribute to give back.
  std::map<std::string, std::string> attributes = {};
};

/// How a model did on a part of its training data that it was not fitted on.
struct Validation {
  std::string metric;
  std::size_t users = 0;
  double value = 0;
  double popular = 0;              ///< The same for the most popular items,
  std::optional<double> trending;  ///< and for those popular lately, if the model uses times.
};

/// A fitted model. It is immutable, cheap to copy, and safe to share between threads. A call that
/// takes no Context runs on the calling thread alone.
class Model {
 public:
  /// Reads the file and checks all of it. Nothing that then happens to the file affects the model.
  static Model load(const std::filesystem::path& path, const Context& context = {});
  /// The same with no copy, so that processes share the file's pages. While the model lives, the
  /// file may be removed, or replaced by renaming as save() does, but must not be overwritten in
  /// place.
  static Model map(const std::filesystem::path& path, const Context& context = {});
  /// Throws what save() would for this path, so that no training is wasted.
  static void check_destination(const std::filesystem::path& path, const Context& context = {});
  /// The file appears whole or not at all. It is no more readable than the data was, and
  /// replaces only a model, unless Context::force is set. The same data, SPEC and seed give the
  /// same bytes.
  void save(const std::filesystem::path& path, const SaveOptions& options = {},
            const Context& context = {}) const;
  /// The same in memory.
  std::string to_bytes(const SaveOptions& options = {}, const Context& context = {}) const;
  static Model from_bytes(std::string_view bytes, const Context& context = {});
  /// One of the SaveOptions::attributes of the file that it came from.
  std::optional<std::string> attribute(const std::string& name) const;

  /// With every parameter resolved.
  std::string spec() const;
  /// Only `auto` has one, and only if its data allowed it.
  std::optional<Validation> validation() const;
  const Ids& users() const;
  const Ids& items() const;
  /// One for each item, or none.
  const Texts& titles() const;
  /// Empty if there is none.
  std::string title(std::string_view item) const;
  const Interpretation& interpretation() const;
  /// The users' histories: users() × items().
  SparseView histories() const;
  /// One user's events, oldest first. Where the data had no times and no order, they go by item.
  /// Throws ErrorCode::bad_data for an unknown user.
  History history(std::string_view user) const;
  bool predicts_ratings() const;
  /// Of the data or the file that it came from.
  const Readers& readers() const;

  /// Throws ErrorCode::bad_data for an unknown field or label, and names the near ones.
  ItemFilter compile(const FilterRules& rules) const;

  /// An unknown user gets popular items, flagged.
  Recommendations recommend(std::string_view user, const ListOptions& options = {}) const;
  Recommendations recommend(const History& history, const ListOptions& options = {}) const;
  /// For the user's stored events, if there are any, and then the `recent` ones.
  Recommendations recommend_with(std::string_view user, const History& recent,
                                 const ListOptions& options = {}) const;

  /// The lists that single calls give, made in parallel, and faster for sharing each pass over the
  /// items.
  std::vector<Recommendations> recommend_batch(std::span<const std::string> users,
                                               const ListOptions& options = {},
                                               const Context& context = {}) const;
  std::vector<Recommendations> recommend_batch(std::span<const History> histories,
                                               const ListOptions& options = {},
                                               const Context& context = {}) const;
  std::vector<Recommendations> recommend_batch(std::span<const UserEvents> users,
                                               const ListOptions& options = {},
                                               const Context& context = {}) const;
  /// Streams those lists, in order, to `take` on the calling thread.
  void recommend_each(std::span<const UserEvents> users,
                      const std::function<void(std::string_view user, Recommendations)>& take,
                      const ListOptions& options = {}, const Context& context = {}) const;
  /// The same for each of users().
  void recommend_all(const std::function<void(std::string_view user, Recommendations)>& take,
                     const ListOptions& options = {}, const Context& context = {}) const;

  /// Ratings, clipped to the scale. Throws ErrorCode::unsupported unless predicts_ratings().
  /// `time` is when the rating would be given, which only `bayes:dates=true` heeds.
  Prediction predict(std::string_view user, std::string_view item,
                     std::optional<Time> time = {}) const;
  std::vector<Prediction> predict(const History& history, std::span<const std::string> items) const;
  std::vector<Prediction> predict(std::span<const Pair> pairs, const Context& context = {}) const;

  /// The scores that lists are sorted by, from any model. They compare within one user only.
  Prediction score(std::string_view user, std::string_view item) const;
  std::vector<Prediction> score(const History& history, std::span<const std::string> items) const;
  std::vector<Prediction> score(std::span<const Pair> pairs, const Context& context = {}) const;

  /// Most similar first. They throw ErrorCode::bad_data for an unknown id, and
  /// ErrorCode::unsupported if the model has no such notion.
  std::vector<Similar> similar_items(std::string_view item, std::size_t count = 10) const;
  std::vector<Similar> similar_items(std::string_view item, const SimilarOptions& options) const;
  std::vector<Similar> similar_users(std::string_view user, std::size_t count = 10) const;
  /// Streams the neighbours of each of items(), in that order, to `take` on the calling thread.
  void similar_all(const std::function<void(std::string_view item, std::vector<Similar>)>& take,
                   const SimilarOptions& options = {}, const Context& context = {}) const;

  // The same calls by index. They run in parallel, and throw ErrorCode::invalid_argument for an
  // index that is out of range or an array of the wrong size.
  void recommend_into(const Results& results, const Queries& queries,
                      const BatchOptions& options = {}, const Context& context = {}) const;
  /// Query q is about items[q], at times[q] if there are times.
  void predict_into(const Results& results, const Queries& queries, std::span<const Index> items,
                    std::span<const Time> times = {}, const Context& context = {}) const;
  void score_into(const Results& results, const Queries& queries, std::span<const Index> items,
                  const Context& context = {}) const;
  void similar_items_into(const Results& results, std::span<const Index> items,
                          const SimilarOptions& options, const Context& context = {}) const;
  void similar_users_into(const Results& results, std::span<const Index> users, std::size_t count,
                          const Context& context = {}) const;

  // For the library's own use.
  explicit Model(FittedModel fitted);
  const FittedModel& fitted() const { return *fitted_; }

 private:
  std::shared_ptr<const FittedModel> fitted_;
};

/// Trains the model that a SPEC names, such as "pure-svd:rank=40".
Model fit(std::string_view spec, const Ratings& ratings, const Context& context = {});
/// Trains the default model, "auto".
Model fit(const Ratings& ratings, const Context& context = {});

/// Whether the model scores items that nobody has rated: see ReadOptions::keep_unrated_items.
bool scores_unrated_items(std::string_view spec);

/// The SPEC of a model that makes good lists from this data: "auto", which suits itself to it.
std::string default_model(const Ratings& ratings, const Context& context = {});

/// Whether the file is meant as a model, by its first bytes or the suffix ".srec". It may not load.
bool is_model_file(const std::filesystem::path& path);

}  // namespace sparserec
#pragma GCC visibility pop
