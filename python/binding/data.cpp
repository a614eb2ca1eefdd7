#include "data.hpp"

#include <charconv>
#include <cstdint>

#include "sparserec/generate.hpp"
#include "sparserec/workbench/describe.hpp"
#include "sparserec/workbench/options.hpp"

namespace sparserec::python {
namespace {

using IndexArray = std::variant<InputArray<std::int32_t>, InputArray<std::int64_t>>;

Source of_table(const nb::object& table) {
  const nb::object capsule = table.attr("__arrow_c_stream__")();
  void* const stream = PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream");
  if (stream == nullptr) throw nb::python_error();
  return {.capsule = capsule, .stream = static_cast<ArrowArrayStream*>(stream)};
}

Source of_matrix(Index columns, const IndexArray& offsets, const IndexArray& indices,
                 const InputArray<float>& values) {
  const auto integers = [](const IndexArray& array) {
    return std::visit([](const auto& held) { return Integers(span_of(held)); }, array);
  };
  const auto arrays = std::make_shared<const std::tuple<IndexArray, IndexArray, InputArray<float>>>(
      offsets, indices, values);
  return {.matrix =
              CsrArrays{columns, integers(offsets), integers(indices), span_of(values), arrays}};
}

std::vector<std::string_view> all_of(const Texts& texts) {
  std::vector<std::string_view> all(texts.size());
  for (Index i = 0; i < texts.size(); ++i) all[i] = texts[i];
  return all;
}

/// None unless each id is just the digits of a 64-bit integer.
nb::object as_integers(const Ids& ids) {
  std::vector<std::int64_t> numbers(ids.size());
  for (Index i = 0; i < ids.size(); ++i) {
    std::from_chars(ids[i].data(), ids[i].data() + ids[i].size(), numbers[i]);
    if (std::to_string(numbers[i]) != ids[i]) return nb::none();
  }
  return to_numpy(std::move(numbers));
}

/// The offsets of each user's events, and their items, values and times.
nb::tuple events_of(const Ratings& ratings) {
  const auto copy = [](auto values) { return to_numpy(std::vector(values.begin(), values.end())); };
  const auto& [entries, times, owner] = ratings.events();
  return nb::make_tuple(copy(entries.offsets), copy(entries.indices), copy(entries.values),
                        copy(times));
}

}  // namespace

Inputs::Inputs(const Source& data, const Source* test, const Source* items)
    : names(data.names),
      held{data.stream, data.matrix, test != nullptr ? test->stream : nullptr,
           items != nullptr ? items->stream : nullptr} {}

Index IdCodes::code(std::string_view id) {
  if (id.empty()) return no_index;
  if (const std::optional<Index> index = known_.find(id)) return *index;
  const auto [found, is_new] = numbers_.emplace(id, known_.size() + others_.size());
  if (is_new) others_.emplace_back(id);
  return found->second;
}

nb::tuple IdCodes::to_python() && { return nb::make_tuple(to_numpy(std::move(codes_)), others_); }

nb::tuple to_python(SparseMatrix matrix) {
  return nb::make_tuple(to_numpy(std::move(matrix.offsets)), to_numpy(std::move(matrix.indices)),
                        to_numpy(std::move(matrix.values)));
}

void bind_data(nb::module_& module) {
  nb::class_<Source>(module, "Source")
      .def_static("of_names",
                  [](const std::vector<std::filesystem::path>& names) {
                    return Source{.names = {names.begin(), names.end()}};
                  })
      .def_static("of_table", of_table)
      .def_static("of_matrix", of_matrix, nb::arg(), nb::arg().noconvert(), nb::arg().noconvert(),
                  nb::arg());
  nb::class_<Inputs>(module, "Inputs")
      .def(nb::init<const Source&, const Source*, const Source*>(), nb::arg(), nb::arg().none(),
           nb::arg().none(), nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(),
           nb::keep_alive<1, 4>());

  nb::class_<Ids>(module, "Ids")
      .def("__len__", &Ids::size)
      .def("find", &Ids::find)
      .def("texts", [](const Ids& ids) { return all_of(ids.texts()); })
      .def("integers", as_integers);
  nb::class_<Texts>(module, "Texts").def("__len__", &Texts::size).def("all", all_of);

  nb::class_<Ratings>(module, "Ratings")
      .def_prop_ro("users", &Ratings::users, nb::rv_policy::copy)
      .def_prop_ro("items", &Ratings::items, nb::rv_policy::copy)
      .def_prop_ro("user_type",
                   [](const Ratings& ratings) { return ratings.provenance().user_type; })
      .def_prop_ro("item_type",
                   [](const Ratings& ratings) { return ratings.provenance().item_type; })
      .def_prop_ro("is_explicit",
                   [](const Ratings& ratings) { return ratings.interpretation().is_explicit(); })
      .def("events", events_of);

  module.def("role_of", column_role);
  module.def("read", [](const Call& call, const Inputs& inputs) {
    return call.run([&](const Context& context) {
      const Ratings ratings = inputs.ratings(workbench::to_read_options(call), context);
      for (const Message& doubt : ratings.provenance().doubts) context.notify(doubt);
      return ratings;
    });
  });
  module.def("generate",
             [](const Call& call, std::uint64_t ratings, Index users, Index items, bool is_log) {
               return call.run([&](const Context& context) {
                 return generate_ratings({ratings, users, items, is_log}, context);
               });
             });
}

}  // namespace sparserec::python
