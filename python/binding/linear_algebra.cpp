// The truncated SVD and top-k similarity, on their own.
#include "data.hpp"
#include "sparserec/similarity.hpp"
#include "sparserec/svd.hpp"
#include "sparserec/workbench/options.hpp"

namespace sparserec::python {
namespace {

/// U and V by rows, and the singular values from the largest down.
nb::tuple svd(const Call& call, Index columns, const InputArray<Offset>& offsets,
              const InputArray<Index>& indices, const InputArray<float>& values, std::size_t rank,
              double tolerance, SvdSolver solver, bool center) {
  const SparseView matrix{static_cast<Index>(offsets.size() - 1), columns, span_of(offsets),
                          span_of(indices), span_of(values)};
  Svd found = call.run([&](const Context& context) {
    return truncated_svd(matrix,
                         {.rank = rank, .center = center, .tolerance = tolerance, .solver = solver},
                         context);
  });
  return nb::make_tuple(to_numpy(std::move(found.u)), to_numpy(std::move(found.singular_values)),
                        to_numpy(std::move(found.v)));
}

/// The ratings, for their ids, and the matrix of neighbours.
nb::tuple neighbors(const Call& call, const Inputs& inputs, bool of_users,
                    const std::string& measure, std::size_t count,
                    std::optional<std::size_t> max_links) {
  auto [ratings, matrix] = call.run([&](const Context& context) {
    const SimilarityOptions options{of_users ? Between::users : Between::items,
                                    resolve_similarity(measure), count, max_links};
    const Ratings read = inputs.ratings(workbench::to_read_options(call), context);
    return std::pair(read, all_neighbors(read, options, context));
  });
  return nb::make_tuple(ratings, to_python(std::move(matrix)));
}

}  // namespace

void bind_linear_algebra(nb::module_& module) {
  nb::enum_<SvdSolver>(module, "SvdSolver")
      .value("auto", SvdSolver::automatic)
      .value("block", SvdSolver::block)
      .value("spectra", SvdSolver::spectra);
  module.def("svd", svd);
  module.def("neighbors", neighbors, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
}

}  // namespace sparserec::python
