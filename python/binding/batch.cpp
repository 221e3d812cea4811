// Batch calls on arrays with any number of leading dimensions.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <numeric>
#include <sprat/batch.hpp>

#include "python/binding/arrays.hpp"

#if defined(SPRAT_WITH_CUDA)
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/launch.hpp"
#endif

namespace sprat::python {
namespace {

using namespace nb::literals;

/// A batch dimension, with the stride of each input along it.
struct Dimension {
    std::int64_t size = 1;
    std::array<std::int64_t, max_operands> strides{};
};

/// As few as can describe the inputs when they are broadcast to `batch`, innermost first.
std::vector<Dimension> merged_dimensions(const Operation& operation,
                                         const std::vector<Array>& inputs, const Shape& batch) {
    std::vector<Dimension> merged;
    for (int depth = 1; depth <= static_cast<int>(batch.size()); ++depth) {
        Dimension dimension{batch[batch.size() - depth]};
        bool continues_last = !merged.empty();
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            const int own = static_cast<int>(inputs[i].ndim()) - depth - operation.operands[i].rank;
            if (own >= 0 && inputs[i].shape(own) != 1) {
                if (inputs[i].shape_ptr()[own] != dimension.size)
                    throw Error("the batch dimensions differ");
                dimension.strides[i] = inputs[i].stride(own);
            }
            continues_last = continues_last &&
                             dimension.strides[i] == merged.back().strides[i] * merged.back().size;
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

template <class T>
T* at_address(std::uintptr_t address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

struct Place {
    std::uintptr_t stream;
    int threads;
    bool waits;
};

/// Calls `work(Cuda{...})` with `gpu` as the current one.
template <class Work>
void on_gpu([[maybe_unused]] int gpu, const Place& place, Work work) {
    const Cuda where{at_address<CUstream_st>(place.stream)};
#if defined(SPRAT_WITH_CUDA)
    const int previous = cuda::current_device();
    const std::unique_ptr<const int, void (*)(const int*)> restore(
        previous != gpu ? &previous : nullptr, [](const int* device) { cudaSetDevice(*device); });
    if (previous != gpu) cuda::check(cudaSetDevice(gpu), "selecting the arrays' GPU");
    work(where);
    if (place.waits) cuda::check(cudaStreamSynchronize(where.stream), "waiting for the results");
#else
    work(where);
#endif
}

/// `results` are the addresses of new, dense arrays: the outputs, then the status. Returns false,
/// with nothing done, if the inputs are so scattered that copying them is quicker.
bool run(const Operation& operation, const Shape& batch, const std::vector<Array>& inputs,
         const std::vector<std::uintptr_t>& results, const Place& place) {
    const std::size_t operands = operation.operands.size();
    if (inputs.empty() || results.empty() || inputs.size() + results.size() != operands + 1)
        throw Error("there must be an array for each operand");
    const std::size_t total =
        std::accumulate(batch.begin(), batch.end(), std::int64_t{1}, std::multiplies<>());
    if (total == 0) return true;
    const std::vector<Dimension> dimensions = merged_dimensions(operation, inputs, batch);
    const std::size_t count = dimensions[0].size;
    if (total / count > 8 && count < 1000) return false;
    const Memory memory = memory_of(inputs[0]);

    const auto run_all = [&](auto where) {
        std::array<ArrayView, max_operands> views;
        for (std::size_t first = 0; first < total; first += count) {
            for (std::size_t i = 0; i < inputs.size(); ++i) {
                std::int64_t offset = 0;
                auto rest = static_cast<std::int64_t>(first / count);
                for (std::size_t d = 1; d < dimensions.size(); rest /= dimensions[d++].size)
                    offset += rest % dimensions[d].size * dimensions[d].strides[i];
                views[i] = view_of(operation.operands[i], inputs[i], count,
                                   dimensions[0].strides[i], offset);
            }
            for (std::size_t i = inputs.size(); i < operands; ++i) {
                const ItemType& type = operation.operands[i].type;
                views[i] = ArrayView::strided(
                    at_address<std::byte>(results[i - inputs.size()]) + first * type.bytes(), count,
                    type, memory, Strides::dense(type.rows, type.cols));
            }
            batch::run(where, operation, {views.data(), operands, Memory::host},
                       {at_address<Status>(results.back()) + first, count, memory});
        }
    };
    without_gil([&] {
        if (memory == Memory::host) return run_all(Cpu{place.threads});
        on_gpu(inputs[0].device_id(), place, run_all);
    });
    return true;
}

void set_map(Operation& operation, int kind, double absolute, double relative,
             const std::vector<double>& spectrum) {
    Map map{static_cast<Map::Kind>(kind), absolute, relative};
    map.spectrum_size =
        static_cast<int>(std::min<std::size_t>(spectrum.size(), Map::max_spectrum + 1));
    std::copy_n(spectrum.begin(), std::min(map.spectrum_size, Map::max_spectrum), map.spectrum);
    sprat::set_map(operation, map);
}

}  // namespace

void bind_batch(nb::module_& module) {
    module.def("input_forms", [](const std::string& name) {
        nb::list forms;
        for (const OperandForm& form : input_forms(name))
            forms.append(nb::make_tuple(form.name, std::string(form.shape)));
        return forms;
    });
    module.def("address_of",
               [](const Array& array) { return reinterpret_cast<std::uintptr_t>(array.data()); });
    nb::class_<Operand>(module, "Operand")
        .def_ro("name", &Operand::name)
        .def_prop_ro("is_state", [](const Operand& operand) { return operand.role == Role::state; })
        .def_prop_ro("dtype", [](const Operand& operand) { return to_string(operand.type.scalar); })
        .def_prop_ro("shape", &item_shape);
    nb::class_<Operation>(module, "Operation")
        .def(
            "__init__",
            [](Operation* self, const std::string& name, bool is_single, bool is_complex,
               const std::vector<Shape>& shapes) {
                new (self)
                    Operation(operation_for(name, scalar_type(is_single, is_complex), shapes));
            },
            "name"_a, "is_single"_a, "is_complex"_a, "shapes"_a)
        .def_ro("operands", &Operation::operands)
        .def("set_map", &python::set_map)
        .def("run", [](const Operation& operation, const Shape& batch,
                       const std::vector<Array>& inputs, const std::vector<std::uintptr_t>& results,
                       std::uintptr_t stream, int threads, bool waits) {
            return run(operation, batch, inputs, results, {stream, threads, waits});
        });
}

}  // namespace sprat::python
