#include "demo/support/job_files.hpp"

#include <fmt/format.h>

#include <functional>
#include <limits>
#include <numeric>
#include <sprat/error.hpp>

namespace sprat::demo {
namespace {

int clamped(std::size_t size) {
    return static_cast<int>(std::min<std::size_t>(size, std::numeric_limits<int>::max()));
}

}  // namespace

LoadedJob load_job(const std::string& operation, const std::vector<std::string>& paths) {
    const Span<const OperandForm> forms = input_forms(operation);
    if (paths.size() != forms.size()) {
        throw Error(fmt::format("{} takes {}, but got {}", operation,
                                forms.size() == 1 ? "one file, A" : "two files, A and B",
                                fmt::join(paths, " and ")));
    }
    std::vector<NpyArray> arrays(paths.size());
    std::transform(paths.begin(), paths.end(), arrays.begin(), read_npy);
    const ScalarType first = arrays.front().scalar;
    const ScalarType last = arrays.back().scalar;
    for (NpyArray& array : arrays)
        array.promote(scalar_type(is_single(first) && is_single(last),
                                  is_complex(first) || is_complex(last)));

    const Shape& a = arrays[0].shape;
    if (a.size() < 2) {
        throw Error(
            fmt::format("{}: its shape {} holds no matrices; it must be (..., rows, columns)",
                        paths[0], to_string(a)));
    }
    const Shape batch(a.begin(), a.end() - 2);
    const bool b_is_vector =
        arrays.back().shape.size() + 1 == a.size() && forms[forms.size() - 1].shape != "nn";
    std::vector<ItemType> types;
    std::vector<std::vector<std::byte>> inputs;
    for (NpyArray& array : arrays) {
        Shape shape = array.shape;
        if (b_is_vector && shape.size() < a.size()) shape.push_back(1);
        if (shape.size() != a.size() || !std::equal(batch.begin(), batch.end(), shape.begin())) {
            throw Error(
                fmt::format("{}: its shape {} does not match the batch dimensions of {}, {}",
                            paths.back(), to_string(array.shape), paths[0], to_string(a)));
        }
        types.push_back({array.scalar, clamped(shape[batch.size()]), clamped(shape.back())});
        inputs.push_back(std::move(array.bytes));
    }
    const std::size_t count =
        std::accumulate(batch.begin(), batch.end(), std::size_t{1}, std::multiplies<>());
    try {
        return {Job(find_operation(operation, types), count, std::move(inputs)), batch,
                b_is_vector};
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", fmt::join(paths, ", "), error.what()));
    }
}

}  // namespace sprat::demo
