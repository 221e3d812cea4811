// From DLPack arrays to Sprat's operations and views.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <functional>
#include <sprat/operation.hpp>

#include "kernels/names.hpp"

namespace sprat::python {

namespace nb = nanobind;

/// Arrays that are written come as these too, since their library may call every array read-only.
using Array = nb::ndarray<nb::ro>;
using Shape = std::vector<std::int64_t>;

Memory memory_of(const Array& array);

Shape item_shape(const Operand& operand);

/// `count` items that are `step` entries apart, from entry `offset`. Throws unless the array's type
/// and last dimensions are the operand's.
ArrayView view_of(const Operand& operand, const Array& array, std::size_t count, std::int64_t step,
                  std::int64_t offset = 0);

/// Throws unless `array` is dense, of the operand's type, and has exactly one item for each place
/// in `batch`.
void check_output(const Operand& operand, const Array& array, const Shape& batch);
/// The same for an array of statuses.
void check_status(const Array& array, const Shape& batch);

/// Calls `work` without the GIL.
void without_gil(const std::function<void()>& work);

template <class Enumeration, class... Extra>
void bind_enumeration(nb::module_& module, const char* name, const Extra&... extra) {
    nb::enum_<Enumeration> bound(module, name, extra...);
    for (const Enumeration value : detail::values_of<Enumeration>())
        bound.value(to_string(value), value);
}

void bind_catalogue(nb::module_& module);
void bind_batch(nb::module_& module);
void bind_pipeline(nb::module_& module);

}  // namespace sprat::python
