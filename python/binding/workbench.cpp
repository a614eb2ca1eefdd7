// Splits, evaluation, tuning, experiments and data sets. Results cross as the tool's JSON.
#include "data.hpp"
#include "sparserec/workbench/datasets.hpp"
#include "sparserec/workbench/experiments.hpp"
#include "sparserec/workbench/options.hpp"
#include "sparserec/workbench/records.hpp"
#include "sparserec/workbench/report.hpp"

namespace sparserec::python {
namespace {

using namespace workbench;

/// All that a report takes.
struct Evaluated {
  std::string title;
  Split split;
  EvaluationOptions options;
  Evaluation evaluation;
  std::uint64_t seed = 0;
};

std::string label_of(const Inputs& inputs) {
  return inputs.names.empty() ? "data in memory" : inputs.names.label();
}

Evaluated evaluate_inputs(const Call& call, const Inputs& inputs) {
  return call.run([&](const Context& context) {
    const EvaluationOptions options = to_evaluation_options(call, context);
    const Split split = inputs.split(call);
    const Evaluation evaluation = evaluate(split, options, context);
    for (const std::string& note : evaluation.notes) context.notify(note);
    return Evaluated{label_of(inputs), split, options, evaluation, context.seed};
  });
}

void write_report(const Evaluated& done, const Call& call, const std::filesystem::path& path) {
  call.run([&](Context context) {
    context.seed = done.seed;
    OutputFile file(path, report_output(path, done.evaluation, context));
    file.write(
        report_page(done.title, done.split, done.options, done.evaluation, context, as_keywords));
    file.commit();
  });
}

std::string tune_inputs(const Call& call, const Inputs& inputs) {
  return call.run([&](const Context& context) {
    const TuningOptions options = to_tuning_options(call, context);
    const Split split = inputs.split(call);
    const Tuning tuning = tune(split, options, context);
    for (const Message& notice : tuning_notices(split, tuning)) context.notify(notice);
    return to_json(tuning_record(label_of(inputs), split, tuning, context, as_keywords));
  });
}

/// The training part, the test part, and what the users reveal.
std::vector<std::tuple<Ratings, Ratings, std::optional<Ratings>>> folds_of(const Call& call,
                                                                           const Inputs& inputs) {
  return call.run([&](const Context& context) {
    const Split split = inputs.split(call);
    std::vector<std::tuple<Ratings, Ratings, std::optional<Ratings>>> folds;
    for (std::size_t number = 0; number < split.size(); ++number) {
      const Fold fold = split.fold(number, context);
      folds.emplace_back(fold.train, fold.whole_test(), fold.histories);
    }
    return folds;
  });
}

std::string reproduce(const Call& call, const std::filesystem::path& name,
                      const std::optional<std::filesystem::path>& data) {
  return call.run([&](const Context& context) {
    const Experiment experiment = find_experiment(name);
    ExperimentOptions options{data};
    if (call.has("seed")) options.seed = context.seed;
    const Outcome outcome = run_experiment(experiment, options, context);
    return to_json(experiment_record(experiment, outcome, as_keywords));
  });
}

/// By sparserec._download, which needs neither libcurl nor a path to the system's certificates.
std::string download_by_python(const std::string& url, const std::filesystem::path& path,
                               std::uint64_t max_bytes, const Context& context) {
  const std::string task = "downloading " + path.filename().string();
  const nb::gil_scoped_acquire locked;
  const auto on_progress = nb::cpp_function([&](std::uint64_t done, std::uint64_t total) {
    if (context.progress) context.progress({task, done, total});
  });
  const nb::object download = nb::module_::import_("sparserec._download").attr("download");
  const auto [md5, problem] =
      nb::cast<std::pair<std::string, std::string>>(download(url, path, max_bytes, on_progress));
  if (!problem.empty()) throw Error(ErrorCode::bad_data, problem);
  return md5;
}

}  // namespace

void bind_workbench(nb::module_& module) {
  nb::class_<Evaluated>(module, "Evaluated")
      .def("json",
           [](const Evaluated& done) {
             return to_json(evaluation_record(done.title, done.evaluation, {.seed = done.seed}));
           })
      .def(
          "labels",
          [](const Evaluated& done) { return result_labels(done.evaluation, done.options.models); })
      .def("page",
           [](const Evaluated& done) {
             return summary_page(done.title, done.options, done.evaluation, {.seed = done.seed});
           })
      .def("write_report", write_report);
  module.def("evaluate", evaluate_inputs);
  module.def("tune", tune_inputs);
  module.def("split", folds_of);
  module.def("reproduce", reproduce, nb::arg(), nb::arg(), nb::arg().none());
  module.def("experiments", [] { return names_of(shipped_experiments()); });

  set_downloader(download_by_python);
  module.def("datasets", [] {
    nb::list sets;
    for (const Dataset& set : catalogue())
      sets.append(nb::make_tuple(set.name, set.summary, set.citation, set.terms, is_cached(set)));
    return sets;
  });
  module.def("fetch", [](const Call& call, const std::string& name) {
    const Dataset* const dataset = find_dataset(name);
    if (dataset == nullptr) {
      throw Error(ErrorCode::invalid_argument,
                  "unknown data set '" + name + "'." + did_you_mean(name, names_of(catalogue())));
    }
    return call.run([&](const Context& context) { return fetch_once(*dataset, context); });
  });
}

}  // namespace sparserec::python
