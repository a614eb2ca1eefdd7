#include "sparserec/model.hpp"

#include <utility>

#include "base/fail.hpp"
#include "distributed/shard_writer.hpp"
#include "io/container.hpp"
#include "recommend/fitted_model.hpp"
#include "recommend/models/table.hpp"
#include "recommend/self_check.hpp"

namespace sparserec {
namespace {

constexpr std::string_view file_kind = "model";

Arrays without_users(const FittedModel& model) {
  if (model.scorer().needs_histories()) {
    fail(ErrorCode::unsupported,
         "{} answers from its users' histories, and cannot be saved without them. Keep them, or "
         "choose another model",
         model.recipe().definition().name);
  }
  Arrays kept;
  kept.readers = model.arrays().readers;
  for (const auto& [name, array] : model.arrays().all()) {
    if (!is_of_users(name)) kept.put(name, array);
  }
  return kept;
}

Model open_model(const std::filesystem::path& path, Holding holding, const Context& context) {
  Arrays arrays = load_container(path, file_kind, context, holding);
  try {
    return Model(FittedModel(std::move(arrays)));
  } catch (const Error& error) {
    // A bad SPEC in a file is no fault of the call.
    fail(ErrorCode::bad_data, "{} holds no model that this release can open: {}", path.string(),
         error.message().marked());
  }
}

}  // namespace

Model fit(std::string_view spec, const Ratings& ratings, const Context& context) {
  Recipe recipe = find_recipe(spec);
  FittedModel fitted =
      FittedModel::fit(std::move(recipe), TrainingData(ratings, {}, context), context);
  notify_of_ignored_counts({&fitted.recipe(), 1}, ratings.interpretation(), context);
  return Model(std::move(fitted));
}

Model fit(const Ratings& ratings, const Context& context) {
  return fit(default_model_name, ratings, context);
}

bool scores_unrated_items(std::string_view spec) {
  return find_recipe(spec).definition().scores_unrated_items;
}

std::string default_model(const Ratings& /*ratings*/, const Context& /*context*/) {
  return std::string(default_model_name);
}

bool is_model_file(const std::filesystem::path& path) {
  return path.extension() == ".srec" || is_container(path);
}

Model::Model(FittedModel fitted)
    : fitted_(std::make_shared<const FittedModel>(std::move(fitted))) {}

Model Model::load(const std::filesystem::path& path, const Context& context) {
  return open_model(path, Holding::copy, context);
}

Model Model::map(const std::filesystem::path& path, const Context& context) {
  return open_model(path, Holding::mapping, context);
}

void Model::check_destination(const std::filesystem::path& path, const Context& context) {
  // Opening a pipe would end its reader's input.
  if (std::error_code absent; !is_other(path, absent))
    const OutputFile trial(path, container_output(file_kind, context));
}

void Model::save(const std::filesystem::path& path, const SaveOptions& options,
                 const Context& context) const {
  save_shards(path, file_kind, options.histories ? fitted_->arrays() : without_users(*fitted_),
              context);
}

std::string Model::spec() const { return fitted_->recipe().settings().spec(); }
std::optional<Validation> Model::validation() const {
  return open_self_check(fitted_->arrays().folder("model/check"));
}

const Ids& Model::users() const { return fitted_->users(); }
const Ids& Model::items() const { return fitted_->items(); }
const Texts& Model::titles() const { return fitted_->titles(); }
const Interpretation& Model::interpretation() const { return fitted_->catalogue().interpretation; }
SparseView Model::histories() const { return fitted_->catalogue().seen; }
const Readers& Model::readers() const { return fitted_->arrays().readers; }
bool Model::predicts_ratings() const { return fitted_->predicts_ratings(); }

std::string Model::title(std::string_view item) const {
  const std::optional<Index> index = items().find(item);
  return index ? std::string(fitted_->title(*index)) : "";
}

}  // namespace sparserec
