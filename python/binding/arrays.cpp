#include "python/binding/arrays.hpp"

#include <unistd.h>

#include <algorithm>
#include <sprat/error.hpp>

namespace sprat::python {
namespace {

nb::dlpack::dtype dtype_of(const ItemType& type) {
    using Code = nb::dlpack::dtype_code;
    return {static_cast<std::uint8_t>(is_complex(type.scalar) ? Code::Complex : Code::Float),
            static_cast<std::uint8_t>(8 * type.entry_bytes()), 1};
}

/// Fake and freed tensors have a shape but no memory.
void require_memory(const char* name, const Array& array) {
    if (array.data() == nullptr && array.size() > 0)
        throw Error(std::string("'") + name + "' has a shape but holds no data");
}

void check_result(const char* name, const Array& array, nb::dlpack::dtype dtype, const Shape& batch,
                  Span<const std::int64_t> item) {
    bool fits = array.dtype() == dtype && array.ndim() == batch.size() + item.size();
    std::int64_t dense_stride = 1;
    for (std::size_t axis = array.ndim(); fits && axis-- > 0;) {
        const std::int64_t size = axis < batch.size() ? batch[axis] : item[axis - batch.size()];
        fits = array.shape_ptr()[axis] == size && (size == 1 || array.stride(axis) == dense_stride);
        dense_stride *= size;
    }
    if (!fits)
        throw Error(std::string("the array for '") + name + "' has the wrong type, size or layout");
    require_memory(name, array);
}

}  // namespace

Memory memory_of(const Array& array) {
    switch (array.device_type()) {
        case nb::device::cpu::value:
        case nb::device::cuda_host::value: return Memory::host;
        case nb::device::cuda::value:
        case nb::device::cuda_managed::value: return Memory::device;
        default: throw Error("an array is on a device that is neither the CPU nor a CUDA GPU");
    }
}

Shape item_shape(const Operand& operand) {
    Shape shape{operand.type.rows, operand.type.cols};
    shape.resize(operand.rank);
    return shape;
}

ArrayView view_of(const Operand& operand, const Array& array, std::size_t count, std::int64_t step,
                  std::int64_t offset) {
    const ItemType& type = operand.type;
    const std::size_t first = array.ndim() - operand.rank;
    if (array.dtype() != dtype_of(type) || first > array.ndim() ||
        (operand.rank > 0 && array.shape_ptr()[first] != type.rows) ||
        (operand.rank > 1 && array.shape_ptr()[first + 1] != type.cols)) {
        throw Error(std::string("the items of '") + operand.name + "' must be " + to_string(type));
    }
    require_memory(operand.name, array);
    // The stride of a dimension of one is arbitrary, and a dense one takes the quickest path.
    const Strides dense = Strides::dense(type.rows, type.cols);
    return ArrayView::strided(
        static_cast<const std::byte*>(array.data()) +
            offset * static_cast<std::int64_t>(type.entry_bytes()),
        count, type, memory_of(array),
        {count > 1 ? step : dense.item, type.rows > 1 ? array.stride(first) : dense.row,
         type.cols > 1 ? array.stride(first + 1) : dense.col});
}

void check_output(const Operand& operand, const Array& array, const Shape& batch) {
    const std::array<std::int64_t, 2> item{operand.type.rows, operand.type.cols};
    check_result(operand.name, array, dtype_of(operand.type), batch,
                 {item.data(), static_cast<std::size_t>(operand.rank), Memory::host});
}

void check_status(const Array& array, const Shape& batch) {
    check_result("status", array, nb::dtype<std::underlying_type_t<Status>>(), batch, {});
}

void without_gil(const std::function<void()>& work) {
    PyThreadState* const state = PyEval_SaveThread();
    std::exception_ptr failure;
    try {
        work();
    } catch (...) {
        failure = std::current_exception();
    }
    try {
        PyEval_RestoreThread(state);
    } catch (...) {
        // An interpreter that is shutting down unwinds a daemon thread here, which would abort.
        while (true) pause();
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace sprat::python
