#include "sparserec/model.hpp"

#include <algorithm>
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

Arrays arrays_to_save(const FittedModel& model, const SaveOptions& options) {
  Arrays arrays = options.histories ? model.arrays() : without_users(model);
  for (const auto& [name, text] : options.attributes) arrays.put_text("attributes/" + name, text);
  return arrays;
}

std::shared_ptr<const Buffer<std::byte>> aligned_copy(std::span<const std::byte> bytes) {
  const auto copy = std::make_shared<Buffer<std::byte>>(bytes.size());
  std::ranges::copy(bytes, copy->begin());
  return copy;
}

/// With its own copy of whatever lies in the caller's matrix.
FittedModel detached(const FittedModel& model, SparseView lent) {
  Arrays arrays = model.arrays();
  for (const auto& [name, array] : model.arrays().all()) {
    const void* const start = array.bytes.data();
    if (start != lent.offsets.data() && start != lent.indices.data() && start != lent.values.data())
      continue;
    const auto copy = aligned_copy(array.bytes);
    arrays.put(name, Array{array.type, *copy, copy});
  }
  return FittedModel(std::move(arrays));
}

Model open_model(Arrays arrays, const std::string& source) {
  try {
    return Model(FittedModel(std::move(arrays)));
  } catch (const Error& error) {
    // A bad SPEC in a file is no fault of the call.
    fail(ErrorCode::bad_data, "{} holds no model that this release can open: {}", source,
         error.message().marked());
  }
}

}  // namespace

Model fit(std::string_view spec, const Ratings& ratings, const Context& context) {
  Recipe recipe = find_recipe(spec);
  FittedModel fitted =
      FittedModel::fit(std::move(recipe), TrainingData(ratings, {}, context), context);
  notify_of_ignored_counts({&fitted.recipe(), 1}, ratings.interpretation(), context);
  return Model(ratings.provenance().is_borrowed ? detached(fitted, ratings.matrix())
                                                : std::move(fitted));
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
  return open_model(load_container(path, file_kind, context, Holding::copy), path.string());
}

Model Model::map(const std::filesystem::path& path, const Context& context) {
  return open_model(load_container(path, file_kind, context, Holding::mapping), path.string());
}

void Model::check_destination(const std::filesystem::path& path, const Context& context) {
  // Opening a pipe would end its reader's input.
  if (std::error_code absent; !is_other(path, absent))
    const OutputFile trial(path, container_output(file_kind, context));
}

void Model::save(const std::filesystem::path& path, const SaveOptions& options,
                 const Context& context) const {
  save_shards(path, file_kind, arrays_to_save(*fitted_, options), context);
}

std::string Model::to_bytes(const SaveOptions& options, const Context& context) const {
  return container_bytes(file_kind, arrays_to_save(*fitted_, options), context);
}

Model Model::from_bytes(std::string_view bytes, const Context& context) {
  const std::string source = "the buffer";
  const auto copy = aligned_copy(std::as_bytes(std::span(bytes)));
  return open_model(open_container(*copy, copy, source, file_kind, context), source);
}

std::optional<std::string> Model::attribute(const std::string& name) const {
  const Arrays& arrays = fitted_->arrays();
  if (!arrays.contains("attributes/" + name)) return std::nullopt;
  return std::string(arrays.text("attributes/" + name));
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
