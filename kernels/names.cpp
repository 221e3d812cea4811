#include <sprat/operation.hpp>

namespace sprat {

const char* to_string(ScalarType type) {
    constexpr std::array names{"float32", "float64", "complex64", "complex128"};
    return names.at(static_cast<std::size_t>(type));
}

std::string to_string(const ItemType& type) {
    return std::to_string(type.rows) + "x" + std::to_string(type.cols) + " " +
           to_string(type.scalar);
}

const char* to_string(Status status) {
    constexpr std::array<const char*, status_count> names{
        "ok",       "non_finite", "singular", "not_positive_definite", "not_converged",
        "overflow", "skipped",    "bad_index"};
    return names.at(static_cast<std::size_t>(status));
}

const char* to_string(InstructionSet set) {
    constexpr std::array<const char*, instruction_set_count> names{"baseline", "avx2", "avx512"};
    return names.at(static_cast<std::size_t>(set));
}

}  // namespace sprat
