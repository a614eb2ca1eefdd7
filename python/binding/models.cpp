// Fitting, saving and loading, and what a model has learnt.
#include "sparserec/models.hpp"

#include "data.hpp"
#include "sparserec/learnt.hpp"
#include "sparserec/model.hpp"
#include "sparserec/workbench/describe.hpp"
#include "sparserec/workbench/export.hpp"
#include "sparserec/workbench/options.hpp"

namespace sparserec::python {
namespace {

namespace fs = std::filesystem;
using Attributes = std::map<std::string, std::string>;

/// With the Arrow formats of the ids, and the columns' roles.
std::tuple<Model, std::string, std::string, ColumnRoles> fit_inputs(const Call& call,
                                                                    const Inputs& inputs,
                                                                    const std::string& spec) {
  return call.run([&](const Context& context) {
    ReadOptions options = workbench::to_read_options(call);
    options.keep_unrated_items = scores_unrated_items(spec);
    const Ratings ratings = inputs.ratings(options, context);
    return std::tuple(fit(spec, ratings, context), ratings.provenance().user_type,
                      ratings.provenance().item_type, ratings.provenance().column_roles);
  });
}

nb::list model_descriptions() {
  nb::list models;
  for (const ModelDescription& model : describe_models()) {
    nb::list parameters;
    for (const auto& [name, domain, default_value, search, help] : model.parameters) {
      constexpr std::array kinds{"integer", "real", "choice", "text"};
      parameters.append(nb::make_tuple(name, kinds.at(static_cast<int>(domain.kind)),
                                       domain.choices, domain.rule(), default_value, help));
    }
    models.append(nb::make_tuple(model.name, model.summary, parameters));
  }
  return models;
}

/// Factors and biases as views that keep the model alive, and weights as the arrays of CSR.
nb::dict learnt_tables(const nb::object& self, const Call& call, std::size_t dense_neighbors) {
  const auto& model = nb::cast<const Model&>(self);
  Learnt found =
      call.run([&](const Context& context) { return learnt(model, dense_neighbors, context); });
  nb::dict tables;
  for (const auto& [name, number] : found.numbers) tables[name.c_str()] = number;
  for (const LearntRows& rows : found.rows) {
    tables[rows.name.c_str()] =
        nb::ndarray<nb::numpy, const float>(rows.values.data(),
                                            {rows.values.size() / rows.stride, rows.columns}, self,
                                            {static_cast<std::int64_t>(rows.stride), 1})
            .cast();
  }
  for (LearntWeights& weights : found.weights)
    tables[weights.name.c_str()] = to_python(std::move(weights.matrix));
  return tables;
}

nb::object validation_of(const Model& model) {
  const std::optional<Validation> check = model.validation();
  if (!check) return nb::none();
  return nb::make_tuple(check->metric, check->users, check->value, check->popular, check->trending);
}

}  // namespace

void bind_models(nb::module_& module) {
  module.def("models", model_descriptions);
  module.def("fit", fit_inputs);
  module.def("load", [](const Call& call, const fs::path& path, bool is_mapped) {
    return call.run([&](const Context& context) {
      return is_mapped ? Model::map(path, context) : Model::load(path, context);
    });
  });
  module.def("from_bytes", [](const Call& call, const nb::bytes& bytes) {
    const std::string_view view(bytes.c_str(), bytes.size());
    return call.run([&](const Context& context) { return Model::from_bytes(view, context); });
  });

  nb::class_<Model>(module, "Model")
      .def_prop_ro("spec", &Model::spec)
      .def_prop_ro("users", &Model::users, nb::rv_policy::copy)
      .def_prop_ro("items", &Model::items, nb::rv_policy::copy)
      .def_prop_ro("titles", &Model::titles, nb::rv_policy::copy)
      .def_prop_ro("predicts_ratings", &Model::predicts_ratings)
      .def_prop_ro("interpretation",
                   [](const Model& model) { return workbench::describe(model.interpretation()); })
      .def_prop_ro("validation", validation_of)
      .def("attribute", &Model::attribute)
      .def("learnt", learnt_tables)
      .def("save",
           [](const Model& model, const Call& call, const fs::path& path, bool histories,
              const Attributes& attributes) {
             call.run([&](const Context& context) {
               model.save(path, {histories, attributes}, context);
             });
           })
      .def("to_bytes",
           [](const Model& model, const Call& call, const Attributes& attributes) {
             const std::string bytes = call.run([&](const Context& context) {
               return model.to_bytes({true, attributes}, context);
             });
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("export", [](const Model& model, const Call& call, const fs::path& folder) {
        std::vector<fs::path> paths;
        for (const auto& file : call.run([&](const Context& context) {
               return workbench::export_tables(model, folder, {}, context);
             }))
          paths.push_back(file.path);
        return paths;
      });
}

}  // namespace sparserec::python
