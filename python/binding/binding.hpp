// The extension module sparserec._core. It converts arguments and results, and nothing else.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace sparserec::python {

namespace nb = nanobind;

template <class T>
using InputArray = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const InputArray<T>& array) {
  return {array.data(), array.size()};
}

/// A NumPy array that takes the values over.
template <class T>
nb::object to_numpy(std::vector<T> values) {
  auto held = std::make_unique<std::vector<T>>(std::move(values));
  const nb::capsule owner(
      held.get(), [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  std::vector<T>& owned = *held.release();
  return nb::ndarray<nb::numpy, T>(owned.data(), {owned.size()}, owner).cast();
}

void guard_exit();
void bind_calls(nb::module_& module);
void bind_columns(nb::module_& module);
void bind_data(nb::module_& module);
void bind_models(nb::module_& module);
void bind_lists(nb::module_& module);
void bind_workbench(nb::module_& module);
void bind_linear_algebra(nb::module_& module);

}  // namespace sparserec::python
