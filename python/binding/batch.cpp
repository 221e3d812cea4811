// Batch calls on arrays with any number of leading dimensions.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <memory>
#include <numeric>
#include <sprat/batch.hpp>

#include "kernels/array_rules.hpp"
#include "python/binding/arrays.hpp"

#if defined(SPRAT_WITH_CUDA)
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/launch.hpp"
#endif

namespace sprat::python {
namespace {

/// A batch dimension, with the stride of each operand along it.
struct Dimension {
    std::int64_t size = 1;
    std::array<std::int64_t, max_operands> strides{};
};

/// As few as can describe the operands when they are broadcast to `batch`, innermost first.
std::vector<Dimension> merged_dimensions(const Operation& operation,
                                         const std::vector<Array>& arrays, const Shape& batch) {
    std::vector<Dimension> merged;
    for (int depth = 1; depth <= static_cast<int>(batch.size()); ++depth) {
        Dimension dimension{batch[batch.size() - depth]};
        bool continues_last = !merged.empty();
        for (std::size_t i = 0; i < operation.operands.size(); ++i) {
            const int own = static_cast<int>(arrays[i].ndim()) - depth - operation.operands[i].rank;
            if (own >= 0 && arrays[i].shape(own) != 1) {
                if (arrays[i].shape_ptr()[own] != dimension.size)
                    throw Error("the batch dimensions differ");
                dimension.strides[i] = arrays[i].stride(own);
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

struct Place {
    std::uintptr_t stream;
    int threads;
    bool waits;
};

/// Calls `work(Cuda{...})` with `gpu` as the current one.
template <class Work>
void on_gpu([[maybe_unused]] int gpu, const Place& place, Work work) {
    const Cuda where{reinterpret_cast<CUstream_st*>(place.stream)};
#if defined(SPRAT_WITH_CUDA)
    const int previous = detail::cuda::current_device();
    const std::unique_ptr<const int, void (*)(const int*)> restore(
        previous != gpu ? &previous : nullptr, [](const int* device) { cudaSetDevice(*device); });
    if (previous != gpu) detail::cuda::check(cudaSetDevice(gpu), "selecting the arrays' GPU");
    work(where);
    if (place.waits)
        detail::cuda::check(cudaStreamSynchronize(where.stream), "waiting for the results");
#else
    work(where);
#endif
}

/// Throws unless each array fits its operand and the batch. `arrays` has one for each operand, then
/// the status. The items of the inputs are checked by `view_of`.
void check_arrays(const Operation& operation, const Shape& batch,
                  const std::vector<Array>& arrays) {
    for (std::size_t i = 0; i < operation.operands.size(); ++i) {
        const Operand& operand = operation.operands[i];
        if (operand.role != Role::input) {
            check_output(operand, arrays[i], batch);
        } else if (arrays[i].ndim() > batch.size() + operand.rank) {
            throw Error(std::string("'") + operand.name + "' has more dimensions than the batch");
        }
    }
    check_status(arrays.back(), batch);
}

/// How many items to compute between two looks at the clock: at most some tenths of a second's
/// work, which grows with the cube of the size, yet enough to cost a quick operation nothing.
std::size_t items_between_looks(const Operation& operation, Memory memory, const Place& place) {
    constexpr std::size_t cubes_per_thread = std::size_t{1} << 24;
    constexpr int threads_like_a_gpu = 256;
    constexpr std::size_t whole_packs = 64;
    // A call that only joins a stream returns at once.
    if (memory == Memory::device && !place.waits) return SIZE_MAX;
    std::size_t size = 1;
    for (const Operand& operand : operation.operands)
        size = std::max<std::size_t>(
            {size, std::size_t(operand.type.rows), std::size_t(operand.type.cols)});
    const int threads = memory == Memory::host ? std::max(place.threads, 1) : threads_like_a_gpu;
    return (cubes_per_thread / (size * size * size) + whole_packs - 1) / whole_packs * whole_packs *
           threads;
}

/// Computes `count` items from `first` on, all in one run along the innermost dimension.
template <class Where>
void run_items(Where where, const Operation& operation, const std::vector<Array>& arrays,
               const std::vector<Dimension>& dimensions, std::size_t first, std::size_t count) {
    const std::size_t operands = operation.operands.size();
    std::array<ArrayView, max_operands> views;
    for (std::size_t i = 0; i < operands; ++i) {
        std::int64_t offset = 0;
        auto rest = static_cast<std::int64_t>(first);
        for (const Dimension& dimension : dimensions) {
            offset += rest % dimension.size * dimension.strides[i];
            rest /= dimension.size;
        }
        views[i] =
            view_of(operation.operands[i], arrays[i], count, dimensions[0].strides[i], offset);
    }
    auto* const status = static_cast<Status*>(const_cast<void*>(arrays.back().data()));
    batch::run(where, operation, {views.data(), operands, Memory::host},
               {status + first, count, memory_of(arrays.back())});
}

/// `arrays` has one for each operand, then the status. Returns false, with nothing done, if the
/// inputs are so scattered that copying them is quicker. A long call lets Python handle its signals
/// now and then, and raises what a handler raises.
bool run(const Operation& operation, const Shape& batch, const std::vector<Array>& arrays,
         const Place& place) {
    using Clock = std::chrono::steady_clock;
    // Taking the GIL back from a busy thread costs 5 ms.
    constexpr auto time_between_signals = std::chrono::milliseconds(100);
    if (arrays.size() != operation.operands.size() + 1)
        throw Error("there must be an array for each operand, and one for the status");
    const std::size_t total =
        std::accumulate(batch.begin(), batch.end(), std::int64_t{1}, std::multiplies<>());
    if (total == 0) return true;
    check_arrays(operation, batch, arrays);
    const std::vector<Dimension> dimensions = merged_dimensions(operation, arrays, batch);
    const std::size_t run_length = dimensions[0].size;
    if (total / run_length > 8 && run_length < 1000) return false;
    const Memory memory = memory_of(arrays[0]);
    const std::size_t most_items = items_between_looks(operation, memory, place);

    std::size_t done = 0;
    const auto run_piece = [&](auto where) {
        const std::size_t end = done + std::min(most_items, total - done);
        while (done < end) {
            const std::size_t count = std::min(end - done, run_length - done % run_length);
            run_items(where, operation, arrays, dimensions, done, count);
            done += count;
        }
    };
    const auto run_for_a_while = [&] {
        const Clock::time_point until = Clock::now() + time_between_signals;
        do {
            if (memory == Memory::host) {
                run_piece(Cpu{place.threads});
            } else {
                on_gpu(arrays[0].device_id(), place, run_piece);
            }
        } while (done < total && Clock::now() < until);
    };
    while (true) {
        without_gil(std::ref(run_for_a_while));
        if (done == total) return true;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
}

void set_map(Operation& operation, Map::Kind kind, double absolute, double relative,
             const std::vector<double>& spectrum) {
    Map map{kind, absolute, relative};
    map.spectrum_size =
        static_cast<int>(std::min<std::size_t>(spectrum.size(), Map::max_spectrum + 1));
    std::copy_n(spectrum.begin(), std::min(map.spectrum_size, Map::max_spectrum), map.spectrum);
    sprat::set_map(operation, map);
}

}  // namespace

void bind_batch(nb::module_& module) {
    nb::class_<Operand>(module, "Operand")
        .def_ro("name", &Operand::name)
        .def_prop_ro("is_state", [](const Operand& operand) { return operand.role == Role::state; })
        .def_prop_ro("dtype", [](const Operand& operand) { return to_string(operand.type.scalar); })
        .def_prop_ro("shape", &item_shape);
    nb::class_<Operation>(module, "Operation")
        .def("__init__",
             [](Operation* self, const std::string& name, ScalarType scalar,
                const std::vector<Shape>& shapes) {
                 new (self)
                     Operation(detail::operation_for(detail::entry_named(name), scalar, shapes));
             })
        .def_ro("operands", &Operation::operands)
        .def("set_map", &python::set_map)
        .def("set_option", [](Operation& operation, const std::string& name,
                              double value) { set_option(operation, name, value); })
        .def("run",
             [](const Operation& operation, const Shape& batch, const std::vector<Array>& arrays,
                std::uintptr_t stream, int threads,
                bool waits) { return run(operation, batch, arrays, {stream, threads, waits}); });
}

}  // namespace sprat::python
