// Batch calls on arrays with any number of leading dimensions.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <sprat/batch.hpp>

#include "python/binding/arrays.hpp"

#if defined(SPRAT_WITH_CUDA)
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/launch.hpp"
#endif

namespace sprat::python {
namespace {

using namespace nb::literals;

/// A batch dimension, with the stride of each array along it.
struct Dimension {
    std::int64_t size = 1;
    std::array<std::int64_t, max_operands + 1> strides{};
};

/// As few as can describe the arrays, innermost first. The last array is the status, whose shape the
/// others are broadcast to.
std::vector<Dimension> merged_dimensions(const Operation& operation, const std::vector<Array>& arrays) {
    std::vector<Dimension> merged;
    const auto status_rank = static_cast<int>(arrays.back().ndim());
    for (int depth = 1; depth <= status_rank; ++depth) {
        Dimension dimension{arrays.back().shape_ptr()[status_rank - depth]};
        bool continues_last = !merged.empty();
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            const int own = static_cast<int>(arrays[i].ndim()) - depth - (i + 1 < arrays.size() ? operation.operands[i].rank : 0);
            if (own >= 0 && arrays[i].shape(own) != 1) {
                if (arrays[i].shape_ptr()[own] != dimension.size) throw Error("the batch dimensions differ");
                dimension.strides[i] = arrays[i].stride(own);
            }
            continues_last = continues_last && dimension.strides[i] == merged.back().strides[i] * merged.back().size;
        }
        if (continues_last) {
            merged.back().size *= dimension.size;
        } else if (dimension.size != 1) {
            merged.push_back(dimension);
        }
    }
    if (merged.empty()) merged.emplace_back();
    return merged;
}

struct Place {
    std::uintptr_t stream;
    int threads;
    bool waits;
};

/// Calls `work(Cuda{...})` with `gpu` as the current one.
template <class Work>
void on_gpu([[maybe_unused]] int gpu, const Place& place, Work work) {
    const Cuda where{reinterpret_cast<CUstream_st*>(place.stream)};  // NOLINT(performance-no-int-to-ptr)
#if defined(SPRAT_WITH_CUDA)
    int previous = cuda::current_device();
    const std::unique_ptr<int, void (*)(int*)> restore(previous != gpu ? &previous : nullptr,
                                                       [](int* device) { cudaSetDevice(*device); });
    if (previous != gpu) cuda::check(cudaSetDevice(gpu), "selecting the arrays' GPU");
    work(where);
    if (place.waits) cuda::check(cudaStreamSynchronize(where.stream), "waiting for the results");
#else
    work(where);
#endif
}

/// Returns false, with nothing done, if the inputs are so scattered that copying them is quicker.
bool run(const Operation& operation, const std::vector<Array>& arrays, const Place& place) {
    if (arrays.size() != operation.operands.size() + 1) throw Error("there must be an array for each operand");
    const Array& status = arrays.back();
    if (status.size() == 0) return true;
    const std::vector<Dimension> dimensions = merged_dimensions(operation, arrays);
    const std::size_t count = dimensions[0].size;
    const std::size_t calls = status.size() / count;
    if (calls > 8 && count < 1000) return false;

    const auto run_all = [&](auto where) {
        std::array<ArrayView, max_operands> views;
        for (std::size_t call = 0; call < calls; ++call) {
            for (std::size_t i = 0; i + 1 < arrays.size(); ++i) {
                std::int64_t offset = 0;
                auto rest = static_cast<std::int64_t>(call);
                for (std::size_t d = 1; d < dimensions.size(); rest /= dimensions[d++].size)
                    offset += rest % dimensions[d].size * dimensions[d].strides[i];
                views[i] = view_of(operation.operands[i], arrays[i], count, dimensions[0].strides[i], offset);
            }
            auto* const statuses = static_cast<Status*>(const_cast<void*>(status.data())) + call * count;
            batch::run(where, operation, {views.data(), arrays.size() - 1, Memory::host}, {statuses, count, views[0].memory});
        }
    };
    without_gil([&] {
        if (view_of(operation.operands[0], arrays[0], 0, 0).memory == Memory::host) return run_all(Cpu{place.threads});
        on_gpu(arrays[0].device_id(), place, run_all);
    });
    return true;
}

void set_map(Operation& operation, int kind, double absolute, double relative, const std::vector<double>& spectrum) {
    Map map{static_cast<Map::Kind>(kind), absolute, relative};
    map.spectrum_size = static_cast<int>(std::min<std::size_t>(spectrum.size(), Map::max_spectrum + 1));
    std::copy_n(spectrum.begin(), std::min(map.spectrum_size, Map::max_spectrum), map.spectrum);
    sprat::set_map(operation, map);
}

}  // namespace

void bind_batch(nb::module_& module) {
    module.def("input_forms", [](const std::string& name) {
        nb::list forms;
        for (const OperandForm& form : input_forms(name)) forms.append(nb::make_tuple(form.name, std::string(form.shape)));
        return forms;
    });
    nb::class_<Operand>(module, "Operand")
        .def_ro("name", &Operand::name)
        .def_prop_ro("is_state", [](const Operand& operand) { return operand.role == Role::state; })
        .def_prop_ro("dtype", [](const Operand& operand) { return to_string(operand.type.scalar); })
        .def_prop_ro("shape", &item_shape);
    nb::class_<Operation>(module, "Operation")
        .def("__init__", [](Operation* self, const std::string& name, bool is_single, bool is_complex, const std::vector<Shape>& shapes) {
                 new (self) Operation(operation_for(name, scalar_type(is_single, is_complex), shapes));
             }, "name"_a, "is_single"_a, "is_complex"_a, "shapes"_a)
        .def_ro("operands", &Operation::operands)
        .def("set_map", &python::set_map)
        .def("run", [](const Operation& operation, const std::vector<Array>& arrays, std::uintptr_t stream, int threads, bool waits) {
            return run(operation, arrays, {stream, threads, waits});
        });
}

}  // namespace sprat::python
