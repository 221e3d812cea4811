#include "support/job_files.hpp"

#include <fmt/format.h>

#include <functional>
#include <numeric>
#include <sprat/error.hpp>

#include "kernels/array_rules.hpp"

namespace sprat::support {

LoadedJob load_job(const std::string& operation, const std::vector<std::string>& paths) {
    const detail::CatalogueEntry& entry = entry_named(operation);
    if (paths.size() != entry.inputs.size()) {
        throw Error(fmt::format("{} takes {}, but got {}", operation,
                                entry.inputs.size() == 1 ? "one file, A" : "two files, A and B",
                                fmt::join(paths, " and ")));
    }
    std::vector<NpyArray> arrays(paths.size());
    std::transform(paths.begin(), paths.end(), arrays.begin(), read_npy);
    const ScalarType scalar = detail::common_type(arrays.front().scalar, arrays.back().scalar);

    const Shape& a = arrays[0].shape;
    if (a.size() < 2) {
        throw Error(
            fmt::format("{}: its shape {} holds no matrices; it must be (..., rows, columns)",
                        paths[0], to_string(a)));
    }
    const Shape batch(a.begin(), a.end() - 2);
    std::vector<std::vector<std::int64_t>> items;
    std::vector<std::vector<std::byte>> inputs;
    for (NpyArray& array : arrays) {
        const Shape& shape = array.shape;
        const int rank =
            detail::item_rank(entry.inputs[items.size()], static_cast<int>(shape.size()),
                              static_cast<int>(a.size()), false)
                .value_or(2);
        if (shape.size() != batch.size() + rank ||
            !std::equal(batch.begin(), batch.end(), shape.begin())) {
            throw Error(
                fmt::format("{}: its shape {} does not match the batch dimensions of {}, {}",
                            paths.back(), to_string(array.shape), paths[0], to_string(a)));
        }
        items.emplace_back(shape.end() - rank, shape.end());
        array.promote(scalar);
        inputs.push_back(std::move(array.bytes));
    }
    const std::size_t count =
        std::accumulate(batch.begin(), batch.end(), std::size_t{1}, std::multiplies<>());
    try {
        return {Job(detail::operation_for(entry, scalar, items), count, std::move(inputs)), batch};
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", fmt::join(paths, ", "), error.what()));
    }
}

}  // namespace sprat::support
