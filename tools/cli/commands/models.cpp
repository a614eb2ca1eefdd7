#include "sparserec/models.hpp"

#include <fmt/format.h>

#include "command.hpp"
#include "help.hpp"

namespace sparserec::cli {
namespace {

const char* task_name(Task task) {
  if (task == Task::both) return "ratings and lists";
  return task == Task::ratings ? "ratings" : "lists";
}

Record parameter_record(const Parameter& parameter) {
  Value search;
  if (parameter.search) {
    search = Record{{"low", parameter.search->low},
                    {"high", parameter.search->high},
                    {"logarithmic", parameter.search->logarithmic}};
  }
  return {{"name", parameter.name},
          {"default", parameter.default_value},
          {"rule", parameter.domain.rule()},
          {"search", search},
          {"help", parameter.help}};
}

Record model_record(const ModelDescription& model) {
  List parameters;
  for (const Parameter& parameter : model.parameters) {
    parameters.emplace_back(parameter_record(parameter));
  }
  return {{"name", model.name},
          {"task", task_name(model.task)},
          {"summary", model.summary},
          {"needs_order", model.needs_order},
          {"parameters", parameters}};
}

void list_models(Format format) {
  if (format == Format::json) {
    List models;
    for (const ModelDescription& model : describe_models())
      models.emplace_back(model_record(model));
    return print_json(models);
  }
  RowPrinter rows(format, {{"name"}, {"task"}, {"summary"}});
  for (const ModelDescription& model : describe_models()) {
    rows.add({model.name, task_name(model.task), model.summary});
  }
  rows.finish();
}

void show_model(Format format, const ModelDescription& model) {
  if (format == Format::json) return print_json(model_record(model));
  if (format == Format::csv) {
    RowPrinter rows(format, {{"name"}, {"default"}, {"rule"}, {"help"}});
    for (const Parameter& parameter : model.parameters) {
      rows.add({parameter.name, parameter.default_value, parameter.domain.rule(), parameter.help});
    }
    return rows.finish();
  }
  print_wrapped("", 0, fmt::format("{}: {}.", model.name, model.summary));
  print_line();
  for (const Parameter& parameter : model.parameters) {
    print_wrapped(fmt::format("  {}={}", parameter.name, parameter.default_value), 26,
                  fmt::format("{} ({})", parameter.help, parameter.domain.rule()));
  }
}

void run_models(const Call& call) {
  if (call.arguments().empty()) return list_models(call.format());
  show_model(call.format(), describe_model(call.arguments()[0]));
}

}  // namespace

Command models_command() {
  return {.name = "models",
          .arguments = {"[NAME]"},
          .summary = "List the models, or one model's parameters.",
          .details =
              "Name a model by a SPEC: name, or name:key=value,key=value. A parameter at auto "
              "follows the size and scale of the data.",
          .examples = {"sparserec models", "sparserec models item-knn"},
          .run = run_models};
}

}  // namespace sparserec::cli
