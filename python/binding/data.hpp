// Data as Python gives it, and ids as Python gets them back.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "call.hpp"
#include "sparserec/workbench/loading.hpp"

namespace sparserec::python {

/// Paths or the name of a set, a table, or a matrix. It is read once.
struct Source {
  std::vector<std::string> names;
  nb::object capsule;
  ArrowArrayStream* stream = nullptr;  ///< In the capsule.
  std::optional<CsrArrays> matrix;

  TableInput input() const { return {{names.begin(), names.end()}, stream}; }
};

/// The data, with tables that stand for the options `test` and `items`.
struct Inputs {
  Inputs(const Source& data, const Source* test, const Source* items);

  Ratings ratings(const ReadOptions& options, const Context& context) const {
    return load_ratings(names, held, options, context);
  }
  Split split(const Call& call) const { return load_split(names, held, call, call.context()); }

  workbench::DataNames names;
  workbench::InMemory held;
};

/// A column of ids as codes: a known one's index, and for the others the numbers after those.
class IdCodes {
 public:
  explicit IdCodes(const Ids& known) : known_(known) {}

  /// An empty id is none.
  Index code(std::string_view id);
  void add(std::string_view id) { codes_.push_back(code(id)); }
  void add(Index code, std::size_t times) { codes_.insert(codes_.end(), times, code); }
  /// The codes, and the ids that are not known.
  nb::tuple to_python() &&;

 private:
  const Ids& known_;
  std::map<std::string, Index, std::less<>> numbers_;
  std::vector<std::string> others_;
  std::vector<Index> codes_;
};

/// The offsets, the indices and the values.
nb::tuple to_python(SparseMatrix matrix);

}  // namespace sparserec::python
