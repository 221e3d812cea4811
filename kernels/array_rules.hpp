// How arrays, such as NumPy's, become operands. Python and the program both follow these rules.
#pragma once

#include <optional>

#include "kernels/catalogue.hpp"

namespace sprat::detail {

/// The type in which an array's numbers are computed: integers and booleans as float64, and half
/// precision as float32. `kind` is NumPy's letter. Nothing if there is no such type.
std::optional<ScalarType> computed_type(char kind, std::size_t bytes);

/// The least type that holds the values of both.
inline ScalarType common_type(ScalarType a, ScalarType b) {
    return scalar_type(is_single(a) && is_single(b), is_complex(a) || is_complex(b));
}

/// How many of an input's last dimensions make one item. B may hold vectors or matrices: it holds
/// vectors if it has one dimension, or one fewer than A. Where batch dimensions are broadcast, the
/// latter could also be matrices, and then the answer is nothing. Sizes never decide.
std::optional<int> item_rank(const OperandSpec& input, int own_dimensions, int a_dimensions,
                             bool broadcasts);

/// `find_operation`, for inputs whose items have these shapes. If B holds vectors, so does X.
Operation operation_for(const CatalogueEntry& entry, ScalarType scalar,
                        const std::vector<std::vector<std::int64_t>>& shapes);

}  // namespace sprat::detail
