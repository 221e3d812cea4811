#include "kernels/array_rules.hpp"

#include <algorithm>
#include <limits>

namespace sprat::detail {

std::optional<ScalarType> computed_type(char kind, std::size_t bytes) {
    if (kind == 'b' || kind == 'i' || kind == 'u') return ScalarType::float64;
    const std::size_t part_bytes = kind == 'c' ? bytes / 2 : bytes;
    if ((kind != 'f' && kind != 'c') || part_bytes > sizeof(double)) return std::nullopt;
    return scalar_type(part_bytes < sizeof(double), kind == 'c');
}

std::optional<int> item_rank(const OperandSpec& input, int own_dimensions, int a_dimensions,
                             bool broadcasts) {
    if (input.letter(1) != 'c') return input.rank();
    if (own_dimensions <= 1) return 1;
    if (own_dimensions != a_dimensions - 1) return 2;
    return broadcasts ? std::nullopt : std::optional(1);
}

Operation operation_for(const CatalogueEntry& entry, ScalarType scalar,
                        const std::vector<std::vector<std::int64_t>>& shapes) {
    std::vector<ItemType> inputs;
    for (const std::vector<std::int64_t>& shape : shapes) {
        const auto size = [&](std::size_t i) {
            return static_cast<int>(std::min<std::int64_t>(i < shape.size() ? shape[i] : 1,
                                                           std::numeric_limits<int>::max()));
        };
        inputs.push_back({scalar, size(0), size(1)});
    }
    Operation operation = find_operation(entry.name, inputs);
    for (std::size_t i = 0; i < entry.operands.size(); ++i) {
        if (entry.operands[i].letter(1) == 'c' && shapes.back().size() == 1)
            operation.operands[i].rank = 1;
    }
    return operation;
}

}  // namespace sprat::detail
