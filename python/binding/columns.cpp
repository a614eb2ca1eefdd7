// NumPy's arrays as an Arrow stream of one batch, with no copy and no library of Arrow's.
#include <cstdint>
#include <string>

#include "abi.hpp"
#include "binding.hpp"

namespace sparserec::python {
namespace {

/// A column, or with children a table. Its buffers are laid out as its format says.
struct Column {
  std::string name;
  std::string format;
  std::int64_t length = 0;
  std::vector<std::optional<InputArray<std::uint8_t>>> buffers;
  std::vector<Column> children;
  std::vector<Column> dictionary;  ///< One, or none.
};

using SharedColumn = std::shared_ptr<const Column>;

/// What an exported schema or array owns. A consumer may move a child out, and release it later.
template <class Structure>
struct Exported {
  SharedColumn column;
  std::vector<const void*> buffers;
  std::vector<Structure> inner;  // The children, and then the dictionary.
  std::vector<Structure*> children;

  static void release(Structure* structure) {
    const std::unique_ptr<Exported> owned(static_cast<Exported*>(structure->private_data));
    for (Structure& one : owned->inner) {
      if (one.release != nullptr) one.release(&one);
    }
    structure->release = nullptr;
  }
};

void describe(ArrowSchema& schema, Exported<ArrowSchema>& exported) {
  constexpr std::int64_t nullable = 2;
  schema.format = exported.column->format.c_str();
  schema.name = exported.column->name.c_str();
  schema.flags = nullable;
}

void describe(ArrowArray& array, Exported<ArrowArray>& exported) {
  for (const auto& buffer : exported.column->buffers)
    exported.buffers.push_back(buffer ? buffer->data() : nullptr);
  array.length = exported.column->length;
  array.null_count = exported.buffers.at(0) != nullptr ? -1 : 0;
  array.n_buffers = std::ssize(exported.buffers);
  array.buffers = exported.buffers.data();
}

template <class Structure>
// NOLINTNEXTLINE(misc-no-recursion): a table, its columns, and their dictionaries.
Structure export_column(const SharedColumn& column) {
  auto exported = std::make_unique<Exported<Structure>>(column);
  for (const std::vector<Column>* inner : {&column->children, &column->dictionary}) {
    for (const Column& one : *inner)
      exported->inner.push_back(export_column<Structure>({column, &one}));
  }
  for (std::size_t c = 0; c < column->children.size(); ++c)
    exported->children.push_back(&exported->inner[c]);
  Structure structure{};
  describe(structure, *exported);
  structure.n_children = std::ssize(exported->children);
  structure.children = exported->children.data();
  structure.dictionary = column->dictionary.empty() ? nullptr : &exported->inner.back();
  structure.release = Exported<Structure>::release;
  structure.private_data = exported.release();
  return structure;
}

struct TableStream {
  SharedColumn table;
  bool has_ended = false;

  static TableStream& of(ArrowArrayStream* stream) {
    return *static_cast<TableStream*>(stream->private_data);
  }
};

nb::capsule export_stream(const Column& table, const nb::object& /*requested_schema*/) {
  auto stream = std::make_unique<ArrowArrayStream>();
  stream->get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) {
    *schema = export_column<ArrowSchema>(TableStream::of(self).table);
    return 0;
  };
  stream->get_next = [](ArrowArrayStream* self, ArrowArray* batch) {
    auto& [whole, has_ended] = TableStream::of(self);
    *batch = std::exchange(has_ended, true) ? ArrowArray{} : export_column<ArrowArray>(whole);
    return 0;
  };
  stream->get_last_error = [](ArrowArrayStream* /*self*/) -> const char* { return nullptr; };
  stream->release = [](ArrowArrayStream* self) {
    delete &TableStream::of(self);
    self->release = nullptr;
  };
  stream->private_data = new TableStream{std::make_shared<const Column>(table)};
  return {stream.release(), "arrow_array_stream", [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> owned(static_cast<ArrowArrayStream*>(pointer));
            if (owned->release != nullptr) owned->release(owned.get());
          }};
}

}  // namespace

void bind_columns(nb::module_& module) {
  nb::class_<Column>(module, "Column")
      .def(nb::init<std::string, std::string, std::int64_t, decltype(Column::buffers),
                    std::vector<Column>, std::vector<Column>>())
      .def("__arrow_c_stream__", export_stream, nb::arg("requested_schema").none() = nb::none());
}

}  // namespace sparserec::python
